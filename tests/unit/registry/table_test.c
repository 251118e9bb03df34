#include "lib/policy/git.h"
#include "registry/apt/names.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"
#include "tests/unit/suite.h"

TEST(each_ecosystem_has_what_generic_code_calls)
{
    EACH_ECOSYSTEM (e) {
        assert_true(e->name && e->article && e->pin && e->schema);
        assert_true(e->name_valid && e->name_normal && e->version_valid && e->read_spec && e->copy_name);
        assert_int_equal(!e->split_git, !e->replace_git_ref);
        assert_int_equal(!e->split_git, !e->repository_at);
    }
    EACH_SERVED_ECOSYSTEM (e)
        assert_true(e->compare && e->is_prerelease && e->fits && e->osv_name && e->advisory_mark);
}

TEST(no_two_ecosystems_share_a_mark_in_the_malware_index)
{
    EACH_SERVED_ECOSYSTEM (e)
        EACH_SERVED_ECOSYSTEM (other)
            assert_true(e == other || e->advisory_mark != other->advisory_mark);
}

TEST(a_copy_has_a_plain_name_with_an_ending_that_its_manager_knows)
{
    assert_text(apt_ecosystem.copy_name(a, "a_1.deb"), "a_1.deb");
    assert_text(apt_ecosystem.copy_name(a, "../a.deb"), "file.deb");
    assert_text(npm_ecosystem.copy_name(a, "a.tar.gz"), "file.tgz");
    assert_text(pypi_ecosystem.copy_name(a, "a-1-py3-none-any.whl"), "a-1-py3-none-any.whl");
    assert_text(pypi_ecosystem.copy_name(a, "main"), "main.tar.gz");
    assert_text(pypi_ecosystem.copy_name(a, "a b.zip"), "file.zip");
    assert_text(pypi_ecosystem.copy_name(a, ""), "file.tar.gz");
}

TEST(root_gets_a_repository_and_a_commit_and_nothing_else)
{
    assert_text(pypi_ecosystem.repository_at(a, "git+https://example.org/a@v1#egg=b", "00"),
                "git+https://example.org/a@00");
    assert_text(npm_ecosystem.repository_at(a, "git@example.org:a#v1", "00"), "git+ssh://git@example.org:a#00");
    assert_null(npm_ecosystem.repository_at(a, "git+foo://example.org/a", "00"));

    struct git_source git;
    assert_false(git_parse(a, &apt_ecosystem, "https://example.org/a.git", &git));
}

TEST(pip_is_told_the_digest_of_a_url)
{
    assert_text(pypi_ecosystem.url_at_digest(a, "https://example.org/a", "00"), "https://example.org/a#sha256=00");
    assert_text(pypi_ecosystem.url_at_digest(a, "https://example.org/a#egg=a", "00"),
                "https://example.org/a#egg=a&sha256=00");
}
