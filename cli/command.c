/* What the subcommands share: their options, and how they print an answer or a failure. */
#include "cli/command.h"
#include "lib/os/system.h"

#include <stdio.h>

const struct command_option *
command_options(struct arena *a, const struct command *command)
{
    if (command->make_options)
        return command->make_options(a);
    return command->options;
}

int
command_usage_error(const struct invocation *call, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("%s", text_vformat(call->arena, format, args));
    va_end(args);

    if (call->command)
        say_text(text_format(call->arena, "  See: pkgwicket %s --help", call->command->name));
    else
        say_text("  See: pkgwicket --help");
    return EXIT_USAGE;
}

int
command_fail(const struct error *error, int status)
{
    if (text_ends(error->text, ".") || text_ends(error->text, ";"))
        say("%s", error->text);
    else
        say("%s.", error->text);
    return status;
}

void
print_json(struct arena *a, const struct json *value)
{
    (void)puts(json_render(a, value));
}

void
print_line(struct arena *a, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)puts(text_printable(a, text_vformat(a, format, args)));
    va_end(args);
}
