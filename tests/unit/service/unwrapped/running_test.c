#include "service/unwrapped/running.h"
#include "tests/unit/suite.h"

static const char *
purpose_of(const char *line)
{
    static const char *const words[] = {
        [PURPOSE_LOOK] = "look", [PURPOSE_DOWNLOAD] = "download", [PURPOSE_INSTALL] = "install", [PURPOSE_RUN] = "run"
    };
    struct running_command command;
    EACH_SERVED_PROTOCOL (protocol)
        for (const struct program *program = protocol->programs; program && program->names; program++)
            if (running_read(a, protocol, program, text_split(a, line, " "), &command))
                return words[command.purpose];
    return "no manager";
}

TEST(a_running_managers_purpose_is_read_from_its_command_line)
{
    static const char *const cases[][2] = {
        { "/v/bin/python3 /v/bin/pip3.11 install a", "install" },
        { "python3 -X utf8 -Im pip --cache-dir c -q install a", "install" },
        { "python3 -mpip wheel a", "download" },
        { "python3 -m pip index versions install", "look" },
        { "python3 -m pip install a --dry-run", "look" },
        { "python3 -m pip", "look" },
        { "python3 tool.py pip install a", "no manager" },
        { "timeout 60 pip install a", "no manager" },
        { "/bin/uv --directory d pip sync r.txt", "install" },
        { "uv pip compile sync", "look" },
        { "uv sync", "no manager" },
        { "npm audit fix", "install" },
        { "npm audit", "look" },
        { "npm run install", "look" },
        { "npm exec a --dry-run", "run" },
        { "", "no manager" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_text(text_format(a, "%s: %s", cases[i][0], purpose_of(cases[i][0])),
                    text_format(a, "%s: %s", cases[i][0], cases[i][1]));
}
