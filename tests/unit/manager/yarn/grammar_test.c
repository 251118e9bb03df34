#include "manager/yarn/grammar/grammar.h"
#include "manager/yarn/grammar/lockfile.h"
#include "manager/yarn/grammar/syntax.h"
#include "tests/unit/suite.h"

static const char *
verb_of(const char *command)
{
    return text_or(yarn_command_of(text_split(a, command, " ")).verb, "none");
}

TEST(yarns_verb_is_found_behind_options_directories_and_groups)
{
    static const char *const rows[][2] = {
        { "", "install" },
        { "--frozen-lockfile --production false", "install" },
        { "--cwd add remove a", "remove" },
        { "./app workspace w up a", "up" },
        { "global add a", "add" },
        { "workspaces focus", "focus" },
        { "workspaces foreach -A add a", "foreach" },
        { "--new-option value add a", "install" },
        { "dlx a --help", "dlx" },
        { "--version", "none" },
        { "add --help", "none" },
        { "run add", "none" },
        { "-s test install", "none" },
        { "global list", "none" },
        { "workspaces foreach -A run build", "none" },
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        assert_text(verb_of(rows[i][0]), rows[i][1]);
}

TEST(yarn_1s_lock_gives_what_is_wanted_by_its_urls)
{
    const char *text = "# yarn lockfile v1\r\n\r\n"
                       "\"@s/a@^1\", \"@s/a@1.x\":\r\n  version \"1.0.0\"\r\n"
                       "  resolved \"https://example.org/@s/a/-/a-1.0.0.tgz#00\"\r\n"
                       "  dependencies:\r\n    b \">= 2\"\r\n    c \"git+https://example.org/c#main\"\r\n"
                       "<<<<<<< HEAD\n"
                       "\"b@>= 2\":\n  version \"2.0.0\"\n  resolved \"https://example.org/other/-/other-3.0.0.tgz\"\n"
                       "=======\n"
                       "\"c@git+https://example.org/c#main\":\n  resolved \"git+https://example.org/c#00ff\"\n"
                       ">>>>>>> theirs\n"
                       "stale@1:\n  version \"1.0.0\"\n  resolved \"https://example.org/stale/-/stale-1.0.0.tgz\"\n";
    struct step step = { 0 };
    lockfile_yarn(a, yarn_syntax_parse(a, text), STRV(a, "@s/a@1.x", "@s/a@^1"), &step);
    assert_int_equal(step.packages.n, 3);
    assert_text(step.packages.v[0].name, "@s/a");
    assert_text(step.packages.v[1].name, "other");
    assert_text(step.packages.v[1].range, "3.0.0");
    assert_text(step.packages.v[2].source, "git+https://example.org/c#00ff");
}

TEST(a_later_lock_gives_the_releases_behind_aliases_and_none_for_another_system)
{
    const struct json *lock =
        json_of("{'a@npm:real@1, a@npm:real@^1':{'resolution':'real@npm:1.0.0','dependencies':{'mac':'1','w':'*'}},"
                "'mac@npm:1':{'resolution':'mac@npm:1.0.0','conditions':'os=darwin'},"
                "'w@npm:*, w@workspace:w':{'resolution':'w@workspace:w'}}");
    struct step step = { 0 };
    lockfile_yarn(a, lock, STRV(a, "a@npm:real@^1"), &step);
    assert_int_equal(step.packages.n, 1);
    assert_text(step.packages.v[0].name, "real");
    assert_text(step.packages.v[0].range, "1.0.0");
}
