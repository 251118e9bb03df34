#include "lib/base/date.h"
#include "lib/policy/release.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"
#include "tests/unit/suite.h"

static const time_t now = 1767225600; /* 2026-01-01 */
static const struct registry registry = { "https://example.org/", NULL, 30L * DAY, 7L * DAY };

static struct facts
aged(time_t name_age, time_t release_age)
{
    return (struct facts){ &pypi_ecosystem, "a", "1.0", &registry, now, now - name_age, now - release_age };
}

static struct verdict
judge_with(const char *text, decisionv decisions, struct facts f)
{
    const struct policy *policy = policy_of(text);
    return release_verdict(a, policy, decisions, &f, release_judge(policy, decisions, &f).reason, "0.9");
}

static struct verdict
judge(const char *policy, struct facts f)
{
    return judge_with(policy, (decisionv){ 0 }, f);
}

TEST(a_release_passes_from_the_second_that_it_is_old_enough)
{
    assert_verdict(judge("", aged(30L * DAY, 7L * DAY)), "allow");
    assert_verdict(judge("", aged(30L * DAY, 7L * DAY - 1)), "release-too-new");
    assert_verdict(judge("", aged(30L * DAY - 1, 7L * DAY)), "name-too-new");
    assert_verdict(judge("", aged(30L * DAY, -DAY)), "release-too-new");
    assert_verdict(judge("", aged(30L * DAY, now)), "undated");
}

TEST(a_hold_says_when_it_clears_and_what_passes)
{
    const char *message = verdict_render(a, judge("", aged(99L * DAY, 2L * DAY)), NULL);
    assert_holds(message, "published 2 days ago");
    assert_holds(message, "clears on 2026-01-06");
    assert_holds(message, "a==0.9");
    assert_holds(message, "pkgwicket approve ");
    assert_int_equal(judge("", aged(DAY, DAY)).subject.clears, now + 29L * DAY);
}

TEST(allow_skips_the_ages_but_neither_deny_nor_an_advisory)
{
    struct facts f = aged(DAY, DAY);
    assert_verdict(judge("pip = { allow = [ \"a@1\" ]; };", f), "allow");
    assert_verdict(judge("pip = { allow = [ \"a@2\" ]; };", f), "name-too-new");
    assert_verdict(judge("pip = { allow = [ \"a\" ]; deny = [ \"a\" ]; };", f), "denied");
    f.advisory = "MAL-1";
    assert_verdict(judge("mode = \"observe\"; pip = { allow = [ \"a\" ]; };", f), "malicious");
}

TEST(observe_mode_notes_the_hold_that_it_waives)
{
    struct facts f = aged(99L * DAY, 99L * DAY);
    f.resembles = "b";
    assert_verdict(judge("", f), "lookalike");
    struct standing s = release_judge(policy_of("mode = \"observe\";"), (decisionv){ 0 }, &f);
    assert_int_equal(s.reason, VERDICT_ALLOW);
    assert_int_equal(s.observed, REASON_LOOKALIKE);
}

TEST(as_of_stops_the_clock)
{
    assert_verdict(judge("as_of = \"2025-12-01\";", aged(99L * DAY, 20L * DAY)), "release-too-new");
    assert_verdict(judge("as_of = \"2030-01-01\";", aged(99L * DAY, DAY)), "release-too-new");
}

TEST(a_decision_is_for_one_release_and_until_its_time)
{
    struct decision d = { "id",        true,        { SUBJECT_RELEASE, &pypi_ecosystem, "a", "1.0.0" },
                          .by = "ann", .time = now, .until = now + 1 };
    const decisionv decisions = { &d, 1, 1 };
    struct facts f = aged(DAY, DAY), other = f;
    other.version = "1.1";
    assert_verdict(judge_with("", decisions, f), "allow");
    assert_verdict(judge_with("", decisions, other), "name-too-new");
    assert_int_equal(release_build_right(policy_of(""), decisions, &f, false), BUILD_HELD);
    assert_false(release_may_be_unsafe(policy_of(""), decisions, &f, NULL));
    d.approved = false;
    assert_holds(judge_with("pip = { allow = [ \"a\" ]; };", decisions, f).cause, "ann rejected");
    d = (struct decision){ "id", true, d.subject, .until = now };
    assert_verdict(judge_with("", decisions, f), "name-too-new");
}

TEST(only_an_exact_version_is_a_pin)
{
    assert_text(release_pinned(&pypi_ecosystem, "== 1.0"), "1.0");
    assert_text(release_pinned(&npm_ecosystem, "1.0.0"), "1.0.0");
    assert_null(release_pinned(&pypi_ecosystem, "==1.*"));
    assert_null(release_pinned(&npm_ecosystem, "1.0"));
}

TEST(an_unlisted_build_needs_the_sandbox_and_the_policys_leave)
{
    const struct facts f = aged(99L * DAY, 99L * DAY);
    const decisionv none = { 0 };
    assert_int_equal(release_build_right(policy_of(""), none, &f, true), BUILD_SANDBOXED);
    assert_int_equal(release_build_right(policy_of(""), none, &f, false), BUILD_HELD);
    assert_int_equal(release_build_right(policy_of("pip = { unlisted_builds = \"hold\"; };"), none, &f, true),
                     BUILD_HELD);
    assert_int_equal(release_build_right(policy_of("pip = { build = [ \"a\" ]; };"), none, &f, false), BUILD_TRUSTED);
}

TEST(a_file_cannot_borrow_the_name_of_a_package_that_may_have_unsafe_files)
{
    const struct facts f = aged(99L * DAY, 99L * DAY);
    const struct policy *policy = policy_of("pip = { unsafe_files = [ \"a\" ]; };");
    assert_true(release_may_be_unsafe(policy, (decisionv){ 0 }, &f, NULL));
    assert_false(release_may_be_unsafe(policy, (decisionv){ 0 }, &f, "sha256:00"));
}
