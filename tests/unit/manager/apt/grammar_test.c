#include "manager/apt/grammar/grammar.h"
#include "tests/unit/commands.h"

#define APT_INSTALL "apt-get install -y -q --no-install-recommends "
#define APT_END "--option=APT::Cmd::Pattern-Only=true"

static const char *
read_as(const char *command)
{
    return words_shown(&command_step(command)->words);
}

TEST(apt_keeps_the_options_that_change_the_outcome)
{
    assert_text(command_runs("sudo apt -yqq install jq -t stable"),
                APT_INSTALL "--target-release=stable " APT_END " -- jq");
    assert_text(command_runs("sudo apt-get install --install-recommends=true --upgrade false g++:i386=4:12*"),
                APT_INSTALL "--install-recommends --no-upgrade " APT_END " -- g++:i386=4:12*");
    assert_text(command_runs("sudo apt-get -fy install"), APT_INSTALL "--fix-broken " APT_END);
    assert_text(command_runs("sudo apt upgrade"), "apt-get upgrade -y -q --with-new-pkgs " APT_END);
    assert_text(command_runs("sudo apt autopurge"), "apt-get autoremove -y -q --purge " APT_END);
}

TEST(apt_never_gets_leave_to_remove_essential_packages)
{
    assert_text(command_runs("sudo apt-get install --force-yes --allow-remove-essential jq"),
                APT_INSTALL APT_END " -- jq");
    assert_verdict(command_verdict("sudo apt-get purge --allow-remove-essential bash"), "bad-option");
}

TEST(apt_needs_no_root_for_these)
{
    assert_text(command_runs("sudo apt list"), "own rights");
    assert_text(command_runs("sudo apt-get install --help jq"), "own rights");
}

TEST(an_apt_flag_takes_a_truth_value_in_three_ways)
{
    assert_text(read_as("apt --purge=no --purge OFF --without-purge --purge jq"),
                "--no-purge --no-purge --no-purge --purge | jq");
    assert_text(read_as("apt --purge=maybe"), "--purge? |");
    assert_text(read_as("apt -q2 -q 2 -tstable -- -y"), "--quiet --quiet --target-release=stable | -y");
}

TEST(apt_gets_no_install_recommends_again_only_to_undo_its_opposite)
{
    assert_text(command_runs("sudo apt-get install --no-install-recommends"), APT_INSTALL APT_END);
    assert_text(command_runs("sudo apt-get install --install-recommends --no-install-recommends"),
                APT_INSTALL "--install-recommends --no-install-recommends " APT_END);
}

TEST(only_listed_apt_settings_with_plain_values_reach_root)
{
    assert_true(apt_setting_allowed("Acquire::Retries=3"));
    assert_true(apt_setting_allowed("DPkg::Lock::Timeout=-1"));
    assert_true(apt_setting_allowed("Dpkg::Options::=--force-confold"));
    assert_false(apt_setting_allowed("Acquire::Retries"));
    assert_false(apt_setting_allowed("Acquire::Retries=many"));
    assert_false(apt_setting_allowed("Dpkg::Options::=--force-all"));
    assert_verdict(command_verdict("sudo apt-get update -o Dir::Etc=1"), "bad-option");
}

TEST(apt_refuses_what_does_not_fit_the_verb)
{
    assert_verdict(command_verdict("sudo apt-get update jq"), "bad-name");
    assert_verdict(command_verdict("sudo apt-get remove ./a.deb"), "bad-name");
    assert_verdict(command_verdict("sudo apt-get install -t -y jq"), "bad-option");
    assert_verdict(command_verdict("sudo apt edit-sources"), "bad-option");
    assert_verdict(command_verdict("apt edit-sources"), "allow");
}

TEST(dpkgs_install_becomes_apts)
{
    const struct step *step = command_step("sudo dpkg -iE --force-confold ./a.deb");
    assert_text(strv_join(a, step->args, " "), "install --no-install-recommends --reinstall --allow-downgrades "
                                               "--option=Dpkg::Options::=--force-confold ./a.deb");
    assert_verdict(command_verdict("sudo dpkg -i --force-all ./a.deb"), "bad-option");
    assert_verdict(command_verdict("sudo dpkg -i jq"), "bad-name");
}
