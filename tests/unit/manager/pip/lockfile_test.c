#include "manager/pip/grammar/lockfile.h"
#include "tests/unit/suite.h"

TEST(pylock_paths_start_at_its_directory)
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

TEST(pyproject_yields_only_what_the_index_would_not_see)
{
    const struct json *project =
        json_of("{'project':{'dependencies':['a>1','b @ https://example.org/b.whl']},"
                "'tool':{'uv':{'sources':{'c':[{'git':'https://example.org/c','tag':'v1'}]}}}}");
    struct step for_pip = { 0 };
    manifest_pyproject(a, project, false, &for_pip);
    assert_text(packages_of(&for_pip), "url https://example.org/b.whl");

    struct step for_uv = { 0 };
    manifest_pyproject(a, project, true, &for_uv);
    assert_text(packages_of(&for_uv), "url https://example.org/b.whl, git git+https://example.org/c@v1");
}
