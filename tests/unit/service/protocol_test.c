#include "registry/apt/service/protocol.h"
#include "registry/npm/service/protocol.h"
#include "registry/pypi/service/protocol.h"
#include "service/run/run.h"
#include "tests/unit/service/sample.h"

TEST(every_ecosystem_has_a_complete_row_and_one_at_most_takes_bare_paths)
{
    EACH_ECOSYSTEM (e)
        assert_non_null(protocol_of(e));
    int bare = 0;
    EACH_SERVED_PROTOCOL (protocol)
        if (protocol->serve_bare)
            bare++;
    assert_int_equal(bare, 1);
}

TEST(an_ecosystem_without_a_row_gets_no_other_ones)
{
    const struct ecosystem unlisted = { .name = "npm", .served = true };
    assert_null(protocol_of(&unlisted));
    assert_null(protocol_served(&unlisted));
    assert_null(protocol_of(NULL));
    assert_null(protocol_served(apt_protocol.ecosystem));
}

TEST(a_row_that_lacks_a_required_function_is_not_complete)
{
    struct protocol row = npm_protocol;
    row.screen_approved = NULL;
    assert_false(protocol_is_complete(&row));
    row = pypi_protocol;
    row.has_digest = NULL;
    assert_false(protocol_is_complete(&row));
    row = apt_protocol;
    row.judge_chosen = NULL;
    assert_false(protocol_is_complete(&row));
}

TEST(a_release_that_its_protocol_cannot_judge_is_not_added)
{
    const struct buf entry = { 0 };
    assert_false(project_add(sample_project(&npm_protocol), (struct release){ "1.0.0", .needs_build = true }, &entry));
    assert_false(project_add(sample_project(&pypi_protocol), (struct release){ "1.0", .foreign = true }, &entry));
}

TEST(the_proxy_takes_an_unknown_client_for_no_manager)
{
    assert_ptr_equal(protocol_of_agent("pip/24.0 {}"), &pypi_protocol);
    assert_ptr_equal(protocol_of_agent("uv/0.5.1"), &pypi_protocol);
    assert_ptr_equal(protocol_of_agent("npm/10.8.2 node/v22"), &npm_protocol);
    assert_null(protocol_of_agent("pnpm/9.0.0 npm/? node/v22"));
    assert_null(protocol_of_agent(NULL));
}

TEST(a_runs_registry_counts_only_for_an_index_that_serves_one)
{
    const struct policy *policy = policy_of("pip = { upstream = \"https://p.example/\"; };"
                                            "npm = { upstream = \"https://n.example/\"; };");
    const struct run run = { .options.registry = "https://unknown.example/" };
    assert_text(run_registry(&run, policy, &pypi_protocol, "a")->url, "https://p.example/");
    assert_null(run_registry(&run, policy, &npm_protocol, "a"));
}
