#include "cli/setup/adopt.h"
#include "cli/setup/discover.h"
#include "cli/setup/kit/manager_setup.h"
#include "cli/setup/kit/places.h"
#include "cli/setup/setup_managers.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"
#include "tests/unit/suite.h"

#define POLICY                                                                                                         \
    "pip = { upstream = \"https://pip.test/simple/\"; };\n"                                                            \
    "npm = { upstream = \"https://npm.test/\"; sources = ( { url = \"https://a.test/\"; scope = \"@a\"; } ); };\n"

TEST(every_ecosystem_has_a_manager_and_each_manager_a_way_to_the_gate)
{
    EACH_ECOSYSTEM (e)
        assert_non_null(manager_setup_after(NULL, e));

    EACH_MANAGER (m) {
        assert_non_null(m->name);
        if (m->is_only_wrapped)
            assert_true(!m->point_machine && !m->point_user);
        else if (m->is_pointed_away)
            assert_true(m->point_machine && m->point_user && m->clean_up);
        else if (m->ecosystem->served)
            assert_true(m->wrappers && m->point_machine && m->point_user && m->check_index);
        else
            assert_true(m->hook && m->hook->path && m->hook->text && m->hook->check);
    }
}

TEST(variables_that_name_a_known_registry_are_pointed_at_the_gate)
{
    const struct policy *policy = policy_of(POLICY);
    strv env = STRV(a, "PATH=/bin:/bin", "npm_config_registry=https://npm.test", "HTTPS_PROXY=http://proxy.test",
                    "NO_PROXY=x.test", "PIP_EXTRA_INDEX_URL=https://other.test/ https://pip.test/simple");
    strv changes = setup_managers_environment(a, policy, env);

    assert_true(text_ends(env_get(changes, "PATH"), "/wrappers:/bin"));
    assert_text(env_get(changes, "npm_config_registry"), places_gate_url(a, policy, "npm/"));
    assert_text(env_get(changes, "PIP_EXTRA_INDEX_URL"),
                text_format(a, "https://other.test/ %s", places_gate_url(a, policy, "pip/simple/")));
    assert_text(env_get(changes, "no_proxy"), "x.test,127.0.0.1");

    changes = setup_managers_environment(a, policy, STRV(a, "NPM_CONFIG_REGISTRY=https://other.test/"));
    assert_null(env_get(changes, "NPM_CONFIG_REGISTRY"));
    assert_null(env_get(changes, "no_proxy"));
}

TEST(the_environments_registries_are_found_and_their_credentials_kept_apart)
{
    struct network network = { 0 };
    struct inquiry inquiry = { .arena = a, .network = &network };
    inquiry.env = STRV(a, "PIP_INDEX_URL=", "UV_INDEX_URL=https://weak.test", "uv_default_index=https://u:p%40@x.test",
                       "PIP_EXTRA_INDEX_URL=https://x.test/ https://y.test", "NPM_CONFIG_REGISTRY=https://npm.test");
    discover_from_env(&inquiry, &pypi_ecosystem);

    assert_text(discover_render(a, &pypi_ecosystem, &inquiry.found),
                "pip = {\n  upstream = \"https://x.test/\";\n  sources = ( { url = \"https://y.test/\"; } );\n};\n");
    assert_int_equal(network.credentials.n, 1);
    assert_text(network.credentials.v[0].password, "p@");
}

TEST(only_what_the_policy_lacks_is_adopted)
{
    struct discovery found = { .upstream = "https://other.test/" };
    PUSH(a, found.sources, (struct registry){ .url = "https://moved.test/", .scope = "@a" });
    PUSH(a, found.sources, (struct registry){ .url = "https://b.test/", .scope = "@b" });
    PUSH(a, found.sources, (struct registry){ .url = "http://plain.test/", .scope = "@c" });

    struct discovery news = adopt_news(a, policy_of(POLICY), &npm_ecosystem, &found);
    assert_null(news.upstream);
    assert_int_equal(news.sources.n, 1);
    assert_text(news.sources.v[0].scope, "@b");
    assert_text(adopt_news(a, policy_of(""), &npm_ecosystem, &found).upstream, "https://other.test/");
}
