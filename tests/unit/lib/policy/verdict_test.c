#include "tests/unit/suite.h"

static struct verdict
with_reason(int reason)
{
    return (struct verdict){ .reason = (enum reason)reason, .cause = text_format(a, "cause %d.", reason) };
}

TEST(the_zero_verdict_and_an_unknown_one_refuse)
{
    assert_text(verdict_word((struct verdict){ 0 }), "refuse");
    assert_true(verdict_stops((struct verdict){ 0 }));
    assert_true(verdict_stops(with_reason(REASON_COUNT)));
    assert_true(verdict_stops(verdict_from_json(json_of("{'verdict':'hold','reason':'new'}"))));
    assert_true(verdict_stops(verdict_from_json(json_of("{'verdict':'allow','reason':'denied'}"))));
}

TEST(each_reason_has_a_gravity_of_its_own)
{
    for (int i = 0; i < REASON_COUNT; i++)
        for (int k = 0; k < i; k++)
            assert_true(verdict_graver(with_reason(i), with_reason(k)) !=
                        verdict_graver(with_reason(k), with_reason(i)));
}

TEST(each_reason_that_stops_survives_json_and_fails_the_command)
{
    for (int i = 0; i < REASON_COUNT; i++) {
        struct verdict v = with_reason(i);
        assert_int_equal(verdict_stops(v), verdict_exit_code(v) != 0);
        assert_int_equal(verdict_holds(v), verdict_exit_code(v) == EXIT_HOLD);
        if (verdict_stops(v))
            assert_int_equal(verdict_from_json(verdict_to_json(a, v)).reason, i);
    }
}

TEST(a_refusal_is_shown_before_a_hold)
{
    verdictv all = { 0 };
    verdicts_add(a, &all, with_reason(REASON_UNDATED));
    verdicts_add(a, &all, ALLOW);
    verdicts_add(a, &all, with_reason(REASON_MALICIOUS));
    assert_verdict(verdicts_gravest(all), "malicious");

    const char *text = verdicts_render(a, all, NULL);
    assert_true(text_starts(text, "pkgwicket: refuse (malicious)"));
    assert_holds(text, "\npkgwicket: hold (undated)");
}
