/* --help, man pages and completion, from the commands' descriptions. */
#include "cli/command.h"
#include "cli/wording.h"

#include <stdio.h>

enum { WIDTH = 100, LABEL_WIDTH = 21, ENTRY_INDENT = 24 };

static const char about[] =
    "pkgwicket stands behind sudo, " WORDING_MANAGERS ". It refuses installs that are malformed or denied, holds "
    "packages that are too new for a person to decide, and lets the rest run.\n\n"
    "Exit status: 75 for a hold; 77 for a refusal, but 69 if a registry or the service is unavailable and 78 for a "
    "broken policy; 64 for a usage error; 124 at the time limit. What sudo's plugin refuses itself exits 1. Otherwise "
    "the status is the manager's.";

static const char program_synopsis[] = "pkgwicket COMMAND [OPTIONS]";

static bool
has_options(struct arena *a, const struct command *command)
{
    return command_options(a, command)->spelling != NULL;
}

/* Such as "--last, -n N". */
static const char *
option_label(struct arena *a, const struct command_option *option)
{
    strv spellings = text_split(a, option->spelling, "|");
    EACH (spelling, spellings) {
        if (strlen(*spelling) == 1)
            *spelling = text_format(a, "-%s", *spelling);
        else
            *spelling = text_format(a, "--%s", *spelling);
    }

    const char *label = strv_join(a, spellings, ", ");
    if (!option->value)
        return label;
    return text_format(a, "%s %s", label, option->value);
}

static const char *
synopsis(struct arena *a, const struct command *command)
{
    strv words = STRV(a, "pkgwicket", command->name);
    if (has_options(a, command))
        PUSH(a, words, "[OPTIONS]");
    if (command->operands)
        PUSH(a, words, command->operands);
    return strv_join(a, words, " ");
}

/* The cursor is at column INDENT already. */
static void
print_wrapped_line(struct arena *a, const char *line, size_t indent)
{
    strv words = text_split(a, line, " ");
    size_t column = indent;
    EACH (word, words) {
        if (column > indent && column + 1 + strlen(*word) > WIDTH) {
            printf("\n%*s", (int)indent, "");
            column = indent;
        }
        if (column > indent) {
            putchar(' ');
            column++;
        }
        printf("%s", *word);
        column += strlen(*word);
    }
    putchar('\n');
}

static void
print_wrapped(struct arena *a, const char *text, size_t indent)
{
    strv lines = text_lines(a, wording_expand(a, text));
    EACH (line, lines)
        print_wrapped_line(a, *line, indent);
}

static void
print_entry(struct arena *a, const char *label, const char *text)
{
    printf("  %-*s ", LABEL_WIDTH, label);
    print_wrapped(a, text, ENTRY_INDENT);
}

static void
print_program_help(struct arena *a)
{
    printf("Usage: %s\n\n", program_synopsis);
    print_wrapped(a, about, 0);

    printf("\nCommands:\n");
    for (const struct command *const *each = commands; *each; each++)
        print_entry(a, (*each)->name, (*each)->summary);
}

static void
print_command_help(struct arena *a, const struct command *command)
{
    printf("Usage: %s\n\n", synopsis(a, command));
    print_wrapped(a, command->description, 0);

    if (has_options(a, command))
        printf("\nOptions:\n");
    for (const struct command_option *option = command_options(a, command); option->spelling; option++)
        print_entry(a, option_label(a, option), option->help);
}

void
help_print(struct arena *a, const struct command *command)
{
    if (command)
        print_command_help(a, command);
    else
        print_program_help(a);
}

/* Each paragraph starts with \&, so that none is taken for a request. */
static const char *
roff(struct arena *a, const char *text)
{
    text = wording_expand(a, text);
    text = text_replace(a, text, "\\", "\\e");
    text = text_replace(a, text, "-", "\\-");
    text = text_replace(a, text, "\n\n", "\n.PP\n\\&");
    return text_format(a, "\\&%s", text);
}

static void
print_man_title(const char *name, const char *summary)
{
    printf(".TH %s 1 \"\" \"pkgwicket %s\"\n", name, PACKAGE_VERSION);
    printf(".SH NAME\n%s \\- %s\n", name, summary);
}

static void
print_program_man(struct arena *a)
{
    print_man_title("pkgwicket", "the install gate for agents' machines");
    printf(".SH SYNOPSIS\n%s\n", roff(a, program_synopsis));
    printf(".SH DESCRIPTION\n%s\n", roff(a, about));

    printf(".SH COMMANDS\n");
    for (const struct command *const *each = commands; *each; each++)
        printf(".TP\n.BR pkgwicket\\-%s (1)\n%s\n", (*each)->name, roff(a, (*each)->summary));

    printf(".SH SEE ALSO\n.BR pkgwicket\\-policy (5)\n");
}

static void
print_command_man(struct arena *a, const struct command *command)
{
    print_man_title(text_format(a, "pkgwicket-%s", command->name), roff(a, command->summary));
    printf(".SH SYNOPSIS\n%s\n", roff(a, synopsis(a, command)));
    printf(".SH DESCRIPTION\n%s\n", roff(a, command->description));

    if (has_options(a, command))
        printf(".SH OPTIONS\n");
    for (const struct command_option *option = command_options(a, command); option->spelling; option++)
        printf(".TP\n\\fB%s\\fR\n%s\n", roff(a, option_label(a, option)), roff(a, option->help));

    printf(".SH SEE ALSO\n.BR pkgwicket (1),\n.BR pkgwicket\\-policy (5)\n");
}

void
help_print_man(struct arena *a, const struct command *command)
{
    if (command)
        print_command_man(a, command);
    else
        print_program_man(a);
}

void
help_print_words(struct arena *a, const struct command *command)
{
    if (command) {
        for (const struct command_option *option = command_options(a, command); option->spelling; option++)
            printf("--%s\n", text_split(a, option->spelling, "|").v[0]);
    } else {
        for (const struct command *const *each = commands; *each; each++)
            (void)puts((*each)->name);
    }
    (void)puts("--help");
}
