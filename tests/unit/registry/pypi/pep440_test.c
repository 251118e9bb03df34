#include "registry/pypi/pep440.h"
#include "tests/unit/suite.h"

TEST(pep440_orders_versions)
{
    strv rising = STRV(a, "junk", "1.0.dev1", "1.0a1", "1.0b1.dev1", "1.0b1", "1.0rc1", "1.0", "1.0+a", "1.0+1",
                       "1.0-1", "1.10", "1!0");
    for (size_t i = 1; i < rising.n; i++) {
        assert_true(pep440_compare(rising.v[i - 1], rising.v[i]) < 0);
        assert_true(pep440_compare(rising.v[i], rising.v[i - 1]) > 0);
    }
}

TEST(pep440_applies_each_kind_of_bound)
{
    static const struct {
        const char *range, *inside, *outside;
    } cases[] = {
        { "==1.0", "1.0.0+a", "1.0.1" }, { "==1.*", "1.9", "2" },      { "!=1.*", "2", "1.9" },
        { "~=1.2", "1.9", "2.0" },       { "<2", "1.9", "2rc1" },      { ">1", "1.1", "1.post1" },
        { ">=1, <=2", "2", "2.1" },      { "===1.0", "1.0", "1.0.0" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        if (!pep440_fits(cases[i].inside, cases[i].range))
            fail_msg("%s should fit %s", cases[i].inside, cases[i].range);
        if (pep440_fits(cases[i].outside, cases[i].range))
            fail_msg("%s should not fit %s", cases[i].outside, cases[i].range);
    }
}

TEST(pep440_rejects_malformed_ranges)
{
    strv ranges = STRV(a, "1.0", "~=1", ">=1.*", "==1a1.*", "<1+a", ">1 <2");
    EACH (range, ranges)
        assert_false(pep440_range_valid(*range));
}
