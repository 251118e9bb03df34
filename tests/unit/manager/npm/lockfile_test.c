#include "manager/npm/grammar/lockfile.h"
#include "tests/unit/suite.h"

static const char *
npm_lock(const char *text)
{
    struct step step = { 0 };
    struct verdict v = lockfile_npm(a, json_of(text), "x64", &step);
    return verdict_stops(v) ? reason_of(v) : packages_of(&step);
}

TEST(a_locked_tarball_is_what_its_url_says)
{
    assert_text(npm_lock("{'packages':{'':{'version':'9.0.0'},'node_modules/x/node_modules/a':{'version':'1.0.0',"
                         "'resolved':'https://example.org/@s%2fb/-/b-2.0.0.tgz'}}}"),
                "@s/b 2.0.0");
}

TEST(links_bundles_and_other_systems_packages_are_not_fetched)
{
    assert_text(npm_lock("{'packages':{'node_modules/a':{'link':true,'resolved':'a'},"
                         "'node_modules/b':{'version':'1.0.0','inBundle':true},"
                         "'node_modules/c':{'version':'1.0.0','optional':true,'os':['darwin']},"
                         "'node_modules/d':{'version':'1.0.0','optional':true,'cpu':['!arm']}}}"),
                "d 1.0.0");
}

TEST(an_old_lockfile_nests_and_names_aliases_and_repositories)
{
    assert_text(
        npm_lock("{'dependencies':{'a':{'version':'npm:b@1.0.0','dependencies':{'c':{'version':'github:d/e#f'}}}}}"),
        "b 1.0.0, git github:d/e#f");
    assert_text(npm_lock("{'dependencies':{'a':{'version':'^1'}}}"), "bad-name");
}

TEST(package_json_yields_only_what_the_index_would_not_see)
{
    struct step step = { 0 };
    manifest_npm(a, json_of("{'dependencies':{'a':'^1','b':'c/d'},'overrides':{'e':{'.':'npm:f@1'}}}"), &step);
    assert_text(packages_of(&step), "git c/d, f 1");
}
