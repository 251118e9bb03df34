#include "tests/unit/commands.h"

TEST(what_pipxs_operands_are_depends_on_the_verb)
{
    assert_text(command_packages("pipx install --python 3.12 --suffix x a b==1"), "a, b ==1");
    assert_text(command_packages("pipx inject a b c"), "b, c");
    assert_text(command_packages("pipx run a --spec b --help"), "a");
    assert_text(command_packages("python3 -m pipx run --spec b a"), "b");
    assert_text(command_packages("pipx run a.py"), "");
    assert_text(command_packages("pipx upgrade a"), "");
}

TEST(under_sudo_pipx_installs_nothing_and_its_other_verbs_are_left_to_sudoers)
{
    assert_int_equal(command_verdict("sudo pipx install a").reason, REASON_UNKNOWN_ECOSYSTEM);
    assert_int_equal(command_verdict("sudo pipx runpip a install b").reason, REASON_UNKNOWN_ECOSYSTEM);
    assert_int_equal(command_verdict("sudo pipx newverb").reason, REASON_UNKNOWN_ECOSYSTEM);
    assert_non_null(strstr(command_verdict("sudo pipx install --global a").next, "`pipx install a`"));
    assert_int_equal(command_verdict_under("unknown_ecosystems = \"pass\";", "sudo pipx install a").reason,
                     VERDICT_PASS);
    assert_int_equal(command_verdict("sudo pipx list").reason, VERDICT_PASS);
}
