#include "tests/unit/commands.h"

static const struct option_row table[] = {
    { OPTION_KEEP, "verbose|v verify" },
    { OPTION_OWN, "target|dest|t=" },
    { OPTION_REFUSE, "unsafe" },
    { 0 },
};

static const char *
read_with(struct getopt_style style, const char *args)
{
    struct words words;
    struct verdict v = words_getopt(a, &style, command_words(args), &words);
    if (verdict_stops(v))
        return reason_of(v);
    return words_shown(&words);
}

static struct verdict
screened(const char *args, bool elevated)
{
    struct words words;
    givenv kept = { 0 };
    assert_verdict(words_getopt(a, &(struct getopt_style){ table }, command_words(args), &words), "allow");
    return words_screen(a, &words, elevated, &kept);
}

TEST(getopt_finds_a_value_in_the_same_word_or_the_next)
{
    const struct getopt_style style = { table };
    assert_text(read_with(style, "-vtx --dest y -t=z - -- -v"), "--verbose --target=x --target=y --target=z | - -v");
    assert_text(read_with(style, "--verbose=1 --v -x"), "--verbose=1? --v? --x? |");
    assert_text(read_with(style, "a -t"), "bad-option");
}

TEST(an_abbreviation_must_fit_one_option)
{
    assert_text(read_with((struct getopt_style){ table, .abbreviations = true }, "--verb --ver --d x -t=y"),
                "--verbose --ver? --target=x --target==y |");
    assert_text(read_with((struct getopt_style){ table }, "--verb"), "--verb? |");
}

TEST(options_can_end_at_an_operand)
{
    assert_text(read_with((struct getopt_style){ table, .ends_options = words_at_operand }, "-v a -t"),
                "--verbose | a -t");
}

TEST(root_gets_fewer_options_than_the_caller)
{
    assert_verdict(screened("-v", true), "allow");
    assert_verdict(screened("-t x --novel", false), "allow");
    assert_verdict(screened("-t x", true), "bad-option");
    assert_verdict(screened("--novel", true), "bad-option");
    assert_verdict(screened("--unsafe", false), "bad-option");
}
