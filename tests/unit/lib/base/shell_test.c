#include "lib/base/shell.h"
#include "tests/unit/suite.h"

static const char *
parsed(const char *script)
{
    shell_commands commands;
    struct buf out = { .arena = a };
    if (!shell_parse(a, script, &commands))
        return "needs a shell";
    EACH (c, commands)
        buf_printf(&out, "%s[%s]", c->after_success ? "&" : "", strv_join(a, c->words, "|"));
    return buf_text(&out);
}

TEST(words_quotes_and_lists_need_no_shell)
{
    assert_text(parsed("a 'b $c' \"d\\\"e\" f\\ g ''"), "[a|b $c|d\"e|f g|]");
    assert_text(parsed("a&&\n b; c \\\n d\n\ne;"), "[a]&[b][c|d][e]");
}

TEST(whatever_a_shell_would_expand_is_left_to_it)
{
    strv scripts = STRV(a, "a $b", "a \"$b\"", "a `b`", "a | b", "a || b", "a &", "a >b", "a b*", "a [b]", "a {b,c}",
                        "a ~", "a #b", "(a)", "! a", "a 'b", "a \\", "a &&", "; a", "");
    EACH (script, scripts)
        assert_text(parsed(*script), "needs a shell");
}

TEST(joining_quotes_only_what_needs_it)
{
    assert_text(shell_join(a, STRV(a, "a=1", "b>=2", "it's", "")), "a=1 'b>=2' 'it'\\''s' ''");
}
