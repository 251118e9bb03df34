/* The string of a `sh -c`, with what the shell's own commands in it do to the others: set, export and ":". */
#ifndef PKGWICKET_LIB_COMMAND_SCRIPT_H
#define PKGWICKET_LIB_COMMAND_SCRIPT_H

#include "lib/base/shell.h"

enum { SCRIPT_MAX_LINES = 50 };

struct script_line {
    struct shell_command command;
    bool is_builtin;      /* nothing is left for it to do but succeed */
    strv exported;        /* NAME=VALUE, by the lines before it */
    bool ends_on_failure; /* under -e */
};

typedef VEC(struct script_line) script_lines;

/* WORDS start a shell. False unless they give it a string that can be carried out without one. */
MUST_USE bool script_read(struct arena *a, strv words, script_lines *lines);

#endif
