#include "manager/uv/grammar/lockfile.h"
#include "manager/uv/grammar/settings.h"
#include "tests/unit/suite.h"

TEST(uvs_lock_gives_releases_with_their_digests)
{
    struct step step = { 0 };
    const struct json *lock =
        json_of("{'package':[{'name':'me','source':{'editable':'.'}},{'name':'A_b','version':'1','source':{'registry':"
                "'https://example.org'},'sdist':{'hash':'sha256:AA'},'wheels':[{'url':'u'}]},"
                "{'name':'c','source':{'git':'https://example.org/c?tag=v1#00ff'}}]}");
    JSON_EACH (entry, json_get(lock, "package"))
        assert_verdict(lockfile_uv_entry(a, entry, &step), "allow");
    assert_text(packages_of(&step), "a-b ==1, git git+https://example.org/c@00ff");
    EACH (package, step.packages)
        if (package->origin == ORIGIN_REGISTRY)
            assert_text(strv_join(a, package->hashes, " "), "aa u");
}

TEST(uvs_settings_give_their_remote_indexes)
{
    uv_indexv indexes = { 0 };
    const struct json *settings =
        json_of("{'index':[{'url':'https://a.example','default':true},{'url':'https://c.example','explicit':true}],"
                "'find-links':['./here','file:///there'],'extra-index-url':['https://b.example']}");
    uv_settings_indexes(a, settings, "uv.toml", &indexes);
    assert_int_equal(indexes.n, 3);
    assert_int_equal(indexes.v[0].role, UV_ROLE_DEFAULT);
    assert_int_equal(indexes.v[1].role, UV_ROLE_EXPLICIT);
    assert_int_equal(indexes.v[2].role, UV_ROLE_EXTRA);
    assert_text(indexes.v[2].url, "https://b.example");
}

TEST(uvs_sources_tie_names_to_an_index)
{
    const struct json *settings = json_of(
        "{'sources':{'A_b':{'index':'x'},'c':[{'index':'y'},{'index':'x'}],'d':{'index':'y'},'e/':{'index':'x'}}}");
    assert_text(strv_join(a, uv_settings_tied_names(a, settings, "x"), " "), "a-b c");
}

TEST(a_scripts_metadata_is_its_comment_up_to_the_last_closing_line)
{
    assert_text(uv_script_metadata(a, "#!/bin/x\r\n# /// script\r\n# a = 1\r\n#\r\n# ///\r\n# note\r\n"), "a = 1\n\n");
    assert_null(uv_script_metadata(a, "# /// script\n# a = 1\nprint()\n# ///\n"));
}
