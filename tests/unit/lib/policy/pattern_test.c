#include "lib/policy/pattern.h"
#include "registry/apt/names.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"
#include "tests/unit/suite.h"

static bool
matches(const struct ecosystem *e, const char *entry, const char *name, const char *version)
{
    struct patterns list = { 0 };
    struct error error;
    assert_true(patterns_add(a, &list, e, entry, &error));
    return patterns_match(&list, name, version, false);
}

TEST(a_pattern_matches_the_whole_normal_name)
{
    assert_true(matches(&pypi_ecosystem, "Acme_Tools", "acme-tools", NULL));
    assert_true(matches(&pypi_ecosystem, "acme-.*", "acme-x", NULL));
    assert_false(matches(&pypi_ecosystem, "acme-.*", "not-acme-x", NULL));
    assert_false(matches(&pypi_ecosystem, "a|b", "ab", NULL));
    assert_true(matches(&npm_ecosystem, "@acme/.*", "@acme/x", NULL));
    assert_false(matches(&npm_ecosystem, "JSONStream", "jsonstream", NULL));
    assert_true(matches(&apt_ecosystem, "libstdc++6", "libstdc++6", NULL));
}

TEST(an_entry_with_a_version_matches_that_release_alone)
{
    assert_true(matches(&pypi_ecosystem, "a@1.0", "a", "1.0.0"));
    assert_false(matches(&pypi_ecosystem, "a@1.0", "a", "1.0.1"));
    assert_false(matches(&pypi_ecosystem, "a@1.0", "a", NULL));
    assert_true(matches(&npm_ecosystem, "@a/b@1.0.0", "@a/b", PATTERN_ANY_VERSION));
}

TEST(an_exact_entry_is_no_pattern)
{
    assert_true(matches(&npm_ecosystem, pattern_exact(a, "a.js", "1.0.0"), "a.js", "1.0.0"));
    assert_false(matches(&npm_ecosystem, pattern_exact(a, "a.js", "1.0.0"), "a-js", "1.0.0"));
}

TEST(a_range_in_a_list_is_an_error)
{
    strv entries = STRV(a, "a==1.0", "a@>=1", "a b", "", "[a");
    struct patterns list = { 0 };
    struct error error;
    EACH (entry, entries)
        assert_false(patterns_add(a, &list, &pypi_ecosystem, *entry, &error));
}

TEST(a_match_that_gives_up_gets_the_safe_answer)
{
    struct patterns list = { 0 };
    struct error error;
    assert_true(patterns_add(a, &list, &pypi_ecosystem, "(*LIMIT_MATCH=10)(a+)+[bc]", &error));
    assert_true(patterns_match(&list, "aaaaaaaaaaaaaaaa", NULL, true));
    assert_false(patterns_match(&list, "aaaaaaaaaaaaaaaa", NULL, false));
}
