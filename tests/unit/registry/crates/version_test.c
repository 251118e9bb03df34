#include "registry/crates/version.h"
#include "tests/unit/suite.h"

TEST(crates_versions_sort_as_semver_has_them)
{
    strv sorted = text_split(a,
                             "1.0 0.9.9 1.0.0-2 1.0.0-10 1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0-alpha1 "
                             "1.0.0-beta.2 1.0.0-beta.11 1.0.0 1.2.0 1.10.0",
                             " ");
    for (size_t i = 0; i < sorted.n; i++) {
        for (size_t j = i + 1; j < sorted.n; j++) {
            assert_true(crates_version_compare(sorted.v[i], sorted.v[j]) < 0);
            assert_true(crates_version_compare(sorted.v[j], sorted.v[i]) > 0);
        }
    }
    assert_int_equal(crates_version_compare("1.0.0+a", "1.0.0+b"), 0);

    strv invalid = text_split(a, "1 v1.0.0 01.0.0 1.0.0- 1.0.0+ 1.0.* 1.0.0.0 99999999999999999999.0.0", " ");
    EACH (version, invalid)
        assert_false(crates_version_valid(*version));
}

TEST(crates_requirements_mean_what_they_do_to_cargo)
{
    static const struct {
        const char *range, *fitting, *others;
    } rows[] = {
        { "", "0.0.1 9.0.0", "1.0.0-rc.1" },
        { "1.2.3", "1.2.3 1.9.0", "1.2.2 2.0.0 1.3.0-rc.1" },
        { "^0.2.3", "0.2.3 0.2.9", "0.3.0" },
        { "0.0.3", "0.0.3", "0.0.4" },
        { "0.0", "0.0.9", "0.1.0" },
        { "0", "0.9.0", "1.0.0" },
        { "~1.2.3", "1.2.9", "1.2.2 1.3.0" },
        { "~1", "1.9.0", "2.0.0" },
        { "1.2.*", "1.2.0 1.2.9", "1.3.0" },
        { "=1.2", "1.2.7", "1.3.0" },
        { "= 1.2.3", "1.2.3+meta", "1.2.4" },
        { ">1.2, <=2", "1.3.0 2.9.0", "1.2.9 3.0.0" },
        { "1.0.0-rc.1", "1.0.0-rc.2 1.1.0", "1.0.0-beta 1.1.0-rc.1" },
    };

    for (size_t i = 0; i < COUNT(rows); i++) {
        assert_true(crates_range_valid(rows[i].range));
        strv fitting = text_split(a, rows[i].fitting, " ");
        EACH (version, fitting)
            assert_true(crates_version_fits(*version, rows[i].range));
        strv others = text_split(a, rows[i].others, " ");
        EACH (version, others)
            assert_false(crates_version_fits(*version, rows[i].range));
    }

    strv invalid = text_split(a, "latest|1,|1 2|1.*.3|==1", "|");
    EACH (range, invalid)
        assert_false(crates_range_valid(*range));
}
