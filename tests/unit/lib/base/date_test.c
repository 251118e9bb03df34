#include "lib/base/date.h"
#include "tests/unit/suite.h"

TEST(dates_agree_with_the_c_library)
{
    for (time_t t = 365L * DAY; t < 20000000000; t += 37L * DAY + 4001)
        assert_int_equal(date_parse(date_stamp(a, t)), t);
}

TEST(zones_and_fractions_are_read)
{
    assert_text(date_stamp(a, date_parse("2024-03-01T01:00:00.123456+01:30")), "2024-02-29T23:30:00Z");
    assert_text(date_stamp(a, date_parse("2024-03-01 01:00:00")), "2024-03-01T01:00:00Z");
    assert_text(date_stamp(a, date_parse("2024-03-01")), "2024-03-01T00:00:00Z");
}

TEST(an_impossible_date_is_unknown)
{
    strv texts = STRV(a, "", "2023-02-29", "2100-02-29", "2024-13-01", "2024-01-01T24:00:00Z", "1970-01-01T00:00:01Z",
                      "2024-01-01T00:00", "2024-01-01T00:00:00Zx");
    EACH (text, texts)
        assert_int_equal(date_parse(*text), 0);
}

TEST(a_duration_needs_its_unit)
{
    time_t seconds;
    assert_true(duration_parse("36H", &seconds));
    assert_text(duration_words(a, seconds), "36 hours");
    assert_true(duration_parse("2w", &seconds));
    assert_text(duration_words(a, seconds), "14 days");
    strv texts = STRV(a, "7", "-1d", "1.5d", "d", "7days", "999999999d");
    EACH (text, texts)
        assert_false(duration_parse(*text, &seconds));
}

TEST(an_age_is_told_in_its_largest_unit)
{
    assert_text(date_ago(a, 1, 2L * DAY), "1 day ago");
    assert_text(date_ago(a, 1, 1), "0 seconds ago");
    assert_text(date_ago(a, 2, 1), "in the future");
}
