#include "tests/unit/commands.h"

static const char *
builds(const char *options)
{
    return strv_join(a, command_step(text_format(a, "sudo pip install a %s", options))->builds, " ");
}

TEST(pip_has_a_canonical_form)
{
    assert_text(command_runs("sudo python3 -Im pip --no-cache install --upg -vr r.txt Rich"),
                "pip install --quiet --no-input --upgrade --verbose --requirement=r.txt --only-binary=:all: -- Rich");
    assert_text(command_runs("sudo pip3.11 uninstall rich"), "pip uninstall --quiet --no-input --yes -- rich");
}

TEST(pip_needs_no_root_for_these)
{
    assert_text(command_runs("sudo pip install -e ."), "own rights");
    assert_text(command_runs("sudo pip install --user a"), "own rights");
    assert_text(command_runs("sudo pip download a"), "own rights");
    assert_text(command_runs("sudo pip list"), "own rights");
    assert_text(command_runs("sudo pip -V install a"), "own rights");
}

TEST(pip_installs_in_spite_of_a_version_option_after_the_verb)
{
    assert_verdict(command_verdict("pip install -V https://example.org/a.zip"), "foreign-source");
}

TEST(pips_specifiers_are_read_as_pip_reads_them)
{
    assert_text(command_packages("pip install 'A_b.C[x, y] (>=1,<2) ; os_name == \"posix\"' b==1.* ./c[d] e.tar.gz "
                                 "'f @ git+https://example.org/f'"),
                "a-b-c >=1,<2, b ==1.*, folder ./c, file e.tar.gz, git git+https://example.org/f");
    assert_text(command_packages("pip install -e a"), "folder ./a");
}

TEST(no_binary_and_only_binary_undo_each_other)
{
    assert_text(builds("--no-binary A_b,c"), "a-b c");
    assert_text(builds("--no-binary b,:none:,c"), "c");
    assert_text(builds("--no-binary b --only-binary :all:"), "");
    assert_text(builds("--only-binary :none:"), ":all:");
}

TEST(pip_refuses_what_it_cannot_judge_even_without_sudo)
{
    assert_verdict(command_verdict("pip install --novel a"), "bad-option");
    assert_verdict(command_verdict("pip install -r"), "bad-option");
    assert_verdict(command_verdict("pip install -r https://example.org/r.txt"), "foreign-source");
}
