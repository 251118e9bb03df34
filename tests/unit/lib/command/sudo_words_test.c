#include "lib/command/sudo_words.h"
#include "tests/unit/suite.h"

static struct sudo_words
read_words(const char *text)
{
    return sudo_words_read(a, text_split(a, text, " "));
}

static bool
is_plain_for_root(const char *text)
{
    const struct sudo_words words = read_words(text);
    return sudo_words_are_plain_for_root(a, &words);
}

TEST(variables_may_stand_among_sudos_options_and_the_command_ends_them)
{
    const struct sudo_words words = read_words("-nEuroot A=1 --prompt=x --preserve-env=KEPT,UNSET -H ./x -u B=2");
    assert_text(strv_join(a, words.options, " "), "-n -u root -p x -H");
    assert_text(strv_join(a, words.variables, " "), "A=1");
    assert_text(strv_join(a, words.command, " "), "./x -u B=2");
    assert_text(strv_join(a, sudo_preserved_variables(a, words.preserved, STRV(a, "KEPT=1", "B=2")), " "), "KEPT=1");
    assert_true(words.preserve_env);
    assert_text(strv_join(a, read_words("-p -l -- -n x").command, " "), "-n x");
    assert_text(strv_join(a, read_words("/a=b c").command, " "), "/a=b c");
}

TEST(only_a_plain_command_for_root_can_be_the_gates)
{
    strv plain = STRV(a, "x", "-u #0 x", "-u root -g staff x", "-s x", "-k x", "x $HOME");
    EACH (text, plain)
        assert_true(is_plain_for_root(*text));

    strv others = STRV(a, "", "A=1", "-k", "-u", "-l x", "-v", "-nV", "-e x", "-R / x", "-h host x", "-u #1 x",
                       "-u=root x", "-g root x", "-i x $HOME", "-is x", "--stdin=1 x", "--bogus x");
    EACH (text, others)
        assert_false(is_plain_for_root(*text));
}
