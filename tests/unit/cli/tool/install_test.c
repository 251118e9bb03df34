#include "cli/tool/install_command.h"
#include "cli/tool/transcript.h"
#include "lib/os/system.h"
#include "tests/unit/suite.h"

/* The command, or the reason for which there is none. */
static const char *
tool_runs(const char *ecosystem, enum install_scope scope, const char *names)
{
    const struct api_install install = { .ecosystem = ecosystem, .scope = scope, .names = text_split(a, names, " ") };
    struct verdict v = install_screen(a, &install);
    if (verdict_stops(v))
        return reason_of(v);
    return strv_join(a, install_command(a, &install), " ");
}

TEST(the_tool_picks_the_manager_by_ecosystem_and_scope)
{
    assert_text(tool_runs("apt", SCOPE_MACHINE, "jq"), "apt-get install -y -q --no-install-recommends -- jq");
    assert_text(tool_runs("pip", SCOPE_MACHINE, "a b"), "pip install --quiet --no-input -- a b");
    assert_text(tool_runs("pip", SCOPE_PROJECT, "a"), "uv add --no-progress -- a");
    assert_text(tool_runs("npm", SCOPE_MACHINE, "a"), "npm install --no-fund --no-audit --global -- a");
    assert_text(tool_runs("npm", SCOPE_PROJECT, "a"), "npm install --no-fund --no-audit --save -- a");
}

TEST(the_tool_refuses_what_is_beyond_its_limits)
{
    assert_text(tool_runs("other", SCOPE_MACHINE, "a"), "unknown-ecosystem");
    assert_text(tool_runs("apt", SCOPE_PROJECT, "jq"), "bad-option");
    assert_text(tool_runs("pip", SCOPE_MACHINE, "a b c d e f g h i j k"), "too-many");
    assert_text(tool_runs("pip", SCOPE_MACHINE, "a --help"), "bad-name");
    assert_text(tool_runs("npm", SCOPE_PROJECT, "./here"), "bad-name");
}

TEST(a_transcript_gives_its_end_as_plain_text)
{
    static const char end[] = "one\0two\r\033[31mthree\033[0m\n";
    AUTO_CLOSE int fd = transcript_open();
    assert_true(fd_puts(fd, text_format(a, "lost%*s", TRANSCRIPT_KEPT_BYTES, "")));
    assert_true(fd_write(fd, end, sizeof(end) - 1));

    const char *text = transcript_read(a, fd);
    assert_true(text_starts(text, "one two"));
    assert_text(transcript_last_line(a, text), "three");
    assert_text(transcript_last_line(a, ""), "");
}

TEST(a_transcript_is_cut_between_characters)
{
    assert_text(transcript_last_characters("a\xc3\xa9\xffz", 3), "\xc3\xa9\xffz");
    assert_text(transcript_last_characters("ab", 3), "ab");
}
