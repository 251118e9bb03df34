#include "manager/uv/grammar/lockfile.h"
#include "tests/unit/suite.h"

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

TEST(uvs_settings_give_their_remote_indexes)
{
    struct step step = { 0 };
    const struct json *settings =
        json_of("{'index':[{'url':'https://a.example','default':true}],"
                "'find-links':['./here','file:///there'],'pip':{'extra-index-url':['https://b.example']}}");
    manifest_uv_settings(a, settings, "uv.toml", &step);
    assert_int_equal(step.indexes.n, 2);
    assert_int_equal(step.indexes.v[0].class, OPTION_INDEX);
    assert_int_equal(step.indexes.v[1].class, OPTION_MORE_INDEX);
    assert_text(step.indexes.v[1].url, "https://b.example");
}
