#include "lib/base/shell.h"
#include "tests/unit/suite.h"

static const char *const marks[] = { [SHELL_ALWAYS] = "", [SHELL_IF_SUCCESS] = "&", [SHELL_IF_FAILURE] = "|" };

static const char *
parsed(const char *script)
{
    shell_commands commands;
    struct buf out = { .arena = a };
    if (!shell_parse(a, script, &commands))
        return "needs a shell";
    EACH (c, commands)
        buf_printf(&out, "%s[%s]", marks[c->condition], strv_join(a, c->words, "|"));
    return buf_text(&out);
}

TEST(words_quotes_and_lists_need_no_shell)
{
    assert_text(parsed("a 'b $c' \"d\\\"e\" f\\ g ''"), "[a|b $c|d\"e|f g|]");
    assert_text(parsed("a&&\n b; c \\\n d\n\ne;"), "[a]&[b][c|d][e]");
}

TEST(whatever_a_shell_would_expand_is_left_to_it)
{
    strv scripts = STRV(a, "a $b", "a \"$b\"", "a `b`", "a | b", "a ||", "a |& b", "a >/dev/nullx", "a 3>/dev/null",
                        "a 12>&1", "a >&3", "a 2>&10", "a <<b", ">/dev/null", "a /b/*c", "a /b*/*", "a &", "a >b",
                        "a b*", "a [b]", "a {b,c}", "a ~", "a #b", "(a)", "! a", "a 'b", "a \\", "a &&", "; a", "");
    EACH (script, scripts)
        assert_text(parsed(*script), "needs a shell");
}

static const char *
streams(const char *script)
{
    shell_commands commands;
    assert_true(shell_parse(a, script, &commands));
    const enum shell_stream *of = commands.v[0].streams.of;
    return text_format(a, "%s %c%c%c", strv_join(a, commands.v[0].words, "|"), "012n"[of[0]], "012n"[of[1]],
                       "012n"[of[2]]);
}

TEST(redirections_apply_from_left_to_right)
{
    assert_text(streams("a >/dev/null 2>&1"), "a 0nn");
    assert_text(streams("a 2>&1 > /dev/null b"), "a|b 0n1");
    assert_text(streams("a b2>/dev/null"), "a|b2 0n2");
    assert_text(streams("a '2'>/dev/null"), "a|2 0n2");
    assert_text(streams("a&>/dev/null </dev/null"), "a nnn");
    assert_text(streams("a >&2 '>/dev/null'"), "a|>/dev/null 022");
    assert_text(parsed("a 2>/dev/null||b&&c /d/*"), "[a]|[b]&[c|/d/*]");
}

TEST(joining_quotes_only_what_needs_it)
{
    assert_text(shell_join(a, STRV(a, "a=1", "b>=2", "it's", "")), "a=1 'b>=2' 'it'\\''s' ''");
}
