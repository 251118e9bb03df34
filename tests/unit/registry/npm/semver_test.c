#include "registry/npm/semver.h"
#include "tests/unit/suite.h"

TEST(semver_orders_versions)
{
    strv rising = STRV(a, "junk", "1.0.0-2", "1.0.0-10", "1.0.0-a", "1.0.0-a.1", "1.0.0-b", "1.0.0", "1.10.0");
    for (size_t i = 1; i < rising.n; i++) {
        assert_true(semver_compare(rising.v[i - 1], rising.v[i]) < 0);
        assert_true(semver_compare(rising.v[i], rising.v[i - 1]) > 0);
    }
}

TEST(semver_applies_each_kind_of_bound)
{
    static const struct {
        const char *range, *inside, *outside;
    } cases[] = {
        { "^0.2.1", "0.2.9", "0.3.0" }, { "~1.2", "1.2.9", "1.3.0" },          { ">1.2", "1.3.0", "1.2.9" },
        { "<=1.2", "1.2.9", "1.3.0" },  { "<1.2.0", "1.1.9", "1.2.0" },        { "1.x || 3", "3.1.0", "2.0.0" },
        { "1 - 2", "2.9.0", "3.0.0" },  { ">=1.0.0-a", "1.0.0-b", "1.0.1-b" }, { "*", "0.0.0", "1.0.0-a" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        if (!semver_fits(cases[i].inside, cases[i].range))
            fail_msg("%s should fit %s", cases[i].inside, cases[i].range);
        if (semver_fits(cases[i].outside, cases[i].range))
            fail_msg("%s should not fit %s", cases[i].outside, cases[i].range);
    }
}

TEST(semver_rejects_malformed_ranges)
{
    strv ranges = STRV(a, "latest", ">1 - 2", "1 | 2", "1.2.3.4");
    EACH (range, ranges)
        assert_false(semver_range_valid(*range));
}
