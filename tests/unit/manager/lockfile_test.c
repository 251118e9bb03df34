#include "manager/npm/grammar/lockfile.h"
#include "manager/pip/grammar/lockfile.h"
#include "manager/uv/grammar/lockfile.h"
#include "tests/unit/suite.h"

static const char *
npm_lock(const char *text)
{
    struct step step = { 0 };
    struct verdict v = lockfile_npm(a, json_of(text), "x64", &step);
    return verdict_stops(v) ? reason_of(v) : packages_of(&step);
}

TEST(a_locked_tarball_is_what_its_address_says)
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

TEST(a_manifest_yields_only_what_the_index_would_not_see)
{
    struct step npm = { 0 }, pip = { 0 };
    manifest_npm(a, json_of("{'dependencies':{'a':'^1','b':'c/d'},'overrides':{'e':{'.':'npm:f@1'}}}"), &npm);
    assert_text(packages_of(&npm), "git c/d, f 1");
    manifest_pyproject(a,
                       json_of("{'project':{'dependencies':['a>1','b @ https://example.org/b.whl']},"
                               "'tool':{'uv':{'sources':{'c':[{'git':'https://example.org/c','tag':'v1'}]}}}}"),
                       true, &pip);
    assert_text(packages_of(&pip), "url https://example.org/b.whl, git git+https://example.org/c@v1");
}

TEST(uvs_lock_gives_releases_with_their_digests)
{
    struct step step = { 0 };
    const struct json *lock =
        json_of("{'package':[{'name':'me','source':{'editable':'.'}},{'name':'A_b','version':'1','source':{'registry':"
                "'https://example.org'},'sdist':{'hash':'sha256:AA'},'wheels':[{'url':'u'}]},"
                "{'name':'c','source':{'git':'https://example.org/c?tag=v1#00ff'}}]}");
    assert_verdict(lockfile_uv(a, lock, &step), "allow");
    assert_text(packages_of(&step), "a-b ==1, git git+https://example.org/c@00ff");
    assert_text(strv_join(a, step.packages.v[0].hashes, " "), "aa u");
}

TEST(pylock_paths_start_at_its_folder)
{
    struct step step = { 0 };
    const struct json *lock =
        json_of("{'packages':[{'name':'a','version':'1','marker':'m'},"
                "{'name':'b','archive':{'path':'b.whl'}},{'name':'c','directory':{'path':'c'}}]}");
    assert_verdict(lockfile_pylock(a, lock, "dir", &step), "allow");
    assert_text(packages_of(&step), "a ==1, file dir/b.whl, folder dir/c");
    assert_true(step.packages.v[0].conditional);
    assert_verdict(lockfile_pylock(a, json_of("{'packages':[{'name':'a'}]}"), ".", &step), "bad-name");
}
