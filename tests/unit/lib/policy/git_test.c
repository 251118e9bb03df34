#include "lib/policy/git.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"
#include "tests/unit/suite.h"

static const char *
parsed(const struct ecosystem *e, const char *source)
{
    struct git_source git;
    return git_parse(a, e, source, &git) ? text_format(a, "%s %s", git.repository, text_or(git.ref, "-")) : "none";
}

TEST(every_spelling_names_one_repository)
{
    assert_text(parsed(&pypi_ecosystem, "git+ssh://git@Example.org/a/b.git@v1#egg=b"), "example.org/a/b v1");
    assert_text(parsed(&pypi_ecosystem, "git+https://u@example.org/a/b/"), "example.org/a/b -");
    assert_text(parsed(&npm_ecosystem, "git@example.org:a/b.git#v1"), "example.org/a/b v1");
    assert_text(parsed(&npm_ecosystem, "git+ssh://git@example.org:a/b.git#v1"), "example.org/a/b v1");
    assert_text(parsed(&npm_ecosystem, "git+ssh://git@example.org:22/a/b"), "example.org:22/a/b -");
    assert_text(parsed(&npm_ecosystem, "a/b#v1"), parsed(&npm_ecosystem, "github:A/b.git#v1"));
}

TEST(what_git_would_run_or_take_for_an_option_is_no_repository)
{
    strv sources =
        STRV(a, "git+ext::sh -c id @", "-u@example.org:a", "git+foo://example.org/a", "a/b#--upload-pack=id");
    EACH (source, sources)
        assert_text(parsed(&npm_ecosystem, *source), "none");
}

TEST(pinning_replaces_the_ref_alone)
{
    assert_text(git_pinned(a, &pypi_ecosystem, "git+ssh://git@example.org/a@v1#subdirectory=b", "00"),
                "git+ssh://git@example.org/a@00#subdirectory=b");
    assert_text(git_pinned(a, &npm_ecosystem, "a/b#v1", "00"), "a/b#00");
    assert_true(git_is_commit(text_format(a, "%040d", 1)));
    assert_false(git_is_commit("00ff00f"));
}
