#include "runner/root/places.h"
#include "tests/unit/suite.h"

TEST(a_normal_path_has_no_dots_and_stops_at_the_root)
{
    assert_text(place_normal(a, "/usr/lib", "../bin/./tool"), "/usr/bin/tool");
    assert_text(place_normal(a, "/usr", "../../../etc//passwd"), "/etc/passwd");
    assert_text(place_normal(a, "/usr", "/opt/x/.."), "/opt");
}

TEST(a_path_is_within_a_directory_only_after_a_slash)
{
    assert_text(place_within("/usr/lib/x/y", "/usr/lib"), "x/y");
    assert_null(place_within("/usr/lib64/x", "/usr/lib"));
    assert_null(place_within("/usr/lib", "/usr/lib"));
    assert_null(place_within(NULL, "/usr/lib"));
}

TEST(findings_of_one_kind_are_counted_and_shown_once)
{
    struct findings findings = { 0 };
    findings_add(&findings, "/share/a", "is outside");
    findings_add(&findings, "/share/a", "is outside");
    findings_add(&findings, "/share/b", "is outside");
    findings_add(&findings, "/share/c", "would run");

    assert_int_equal(findings.count, 3);
    assert_text(findings.first[0].path, "/share/a");
    assert_text(findings.first[1].path, "/share/c");
    assert_null(findings.first[2].path);
}

TEST(many_harmless_findings_do_not_hide_a_grave_one)
{
    struct findings findings = { 0 };
    for (int i = 0; i < 2 * FINDINGS_SHOWN; i++)
        findings_add(&findings, text_format(a, "/share/%d/a", i), text_format(a, "would shadow /usr/%d", i));
    findings_add(&findings, "/share/0/a", "would run");

    assert_text(findings.first[0].why, "would shadow /usr/0");
    assert_text(findings.first[FINDINGS_SHOWN - 1].why, "would run");
}

TEST(sudos_and_the_gates_names_are_protected_in_any_directory)
{
    assert_true(place_is_gates("/nowhere/bin/sudo"));
    assert_true(place_is_gates("/nowhere/etc/sudoers.local"));
    assert_true(place_is_gates("/nowhere/bin/pkgwicket-run"));
    assert_false(place_is_gates("/nowhere/bin/sudoku"));
}
