/* --help, man pages and completion, from the commands' descriptions. */
#include "cli/command.h"

#include <stdio.h>

enum { WIDTH = 100, OPTION_COLUMN = 24 };

static const char about[] = "pkgwicket stands behind sudo, apt, pip, uv and npm. It refuses installs that are "
                            "malformed or denied, holds packages that are too new for a person "
                            "to decide, and lets the rest run.\n\n"
                            "Exit status: 75 for a hold; 77 for a refusal, but 69 if a registry or the service is "
                            "unavailable and 78 for a broken policy; 64 for a usage error; 124 at the time limit. "
                            "What sudo's plugin refuses itself exits 1. Otherwise the status is the manager's.";

static void
print_wrapped(struct arena *a, const char *text, size_t indent)
{
    strv lines = text_lines(a, text);
    EACH (line, lines) {
        strv words = text_split(a, *line, " ");
        size_t column = indent;
        EACH (word, words) {
            bool breaks = column > indent && column + 1 + strlen(*word) > WIDTH;
            printf("%s%*s%s", breaks ? "\n" : "", breaks ? (int)indent : column > indent, "", *word);
            column = (breaks ? indent : column + (column > indent)) + strlen(*word);
        }
        putchar('\n');
    }
}

static const char *
option_label(struct arena *a, const struct command_option *option)
{
    strv spellings = text_split(a, option->spelling, "|");
    EACH (spelling, spellings)
        *spelling = text_format(a, "%s%s", (*spelling)[1] ? "--" : "-", *spelling);
    return text_format(a, "%s%s%s", strv_join(a, spellings, ", "), option->value ? " " : "",
                       text_or(option->value, ""));
}

static const char *
synopsis(struct arena *a, const struct command *c)
{
    return c ? text_trim(a, text_format(a, "pkgwicket %s%s %s", c->name, c->options[0].spelling ? " [OPTIONS]" : "",
                                        text_or(c->operands, "")))
             : "pkgwicket COMMAND [OPTIONS]";
}

static void
print_entry(struct arena *a, const char *label, const char *text)
{
    printf("  %-*s ", OPTION_COLUMN - 3, label);
    print_wrapped(a, text, OPTION_COLUMN);
}

void
help_print(struct arena *a, const struct command *c)
{
    printf("Usage: %s\n\n", synopsis(a, c));
    print_wrapped(a, c ? c->description : about, 0);
    if (!c || c->options[0].spelling)
        printf("\n%s:\n", c ? "Options" : "Commands");
    for (const struct command *const *each = commands; !c && *each; each++)
        print_entry(a, (*each)->name, (*each)->summary);
    for (size_t i = 0; c && c->options[i].spelling; i++)
        print_entry(a, option_label(a, &c->options[i]), c->options[i].help);
}

static const char *
roff(struct arena *a, const char *text)
{
    return text_format(
        a, "\\&%s",
        text_replace(a, text_replace(a, text_replace(a, text, "\\", "\\e"), "-", "\\-"), "\n\n", "\n.PP\n\\&"));
}

void
help_print_man(struct arena *a, const struct command *c)
{
    const char *name = c ? text_format(a, "pkgwicket-%s", c->name) : "pkgwicket";
    printf(".TH %s 1 \"\" \"pkgwicket %s\"\n.SH NAME\n%s \\- %s\n", name, PACKAGE_VERSION, name,
           c ? roff(a, c->summary) : "the install gate for agents' machines");
    printf(".SH SYNOPSIS\n%s\n.SH DESCRIPTION\n%s\n", roff(a, synopsis(a, c)), roff(a, c ? c->description : about));
    if (!c || c->options[0].spelling)
        printf(".SH %s\n", c ? "OPTIONS" : "COMMANDS");
    for (const struct command *const *each = commands; !c && *each; each++)
        printf(".TP\n.BR pkgwicket\\-%s (1)\n%s\n", (*each)->name, roff(a, (*each)->summary));
    for (size_t i = 0; c && c->options[i].spelling; i++)
        printf(".TP\n\\fB%s\\fR\n%s\n", roff(a, option_label(a, &c->options[i])), roff(a, c->options[i].help));
    printf(".SH SEE ALSO\n%s.BR pkgwicket\\-policy (5)\n", c ? ".BR pkgwicket (1),\n" : "");
}

void
help_print_words(struct arena *a, const struct command *c)
{
    for (const struct command *const *each = commands; !c && *each; each++)
        (void)puts((*each)->name);
    for (size_t i = 0; c && c->options[i].spelling; i++)
        printf("--%s\n", text_split(a, c->options[i].spelling, "|").v[0]);
    (void)puts("--help");
}
