/* The part of the shell's language that means the same without a shell: words, quotes, "&&" and ";". */
#ifndef PKGWICKET_LIB_BASE_SHELL_H
#define PKGWICKET_LIB_BASE_SHELL_H

#include "lib/base/text.h"

struct shell_command {
    strv words;
    bool after_success; /* "&&" stands before it */
};

typedef VEC(struct shell_command) shell_commands;

/* False if SCRIPT has anything else: expansions, globs, pipes, redirections, comments. */
MUST_USE bool shell_parse(struct arena *a, const char *script, shell_commands *commands);
/* Splits at white space with quotes alone, as Python's shlex does. False on an open quotation. */
MUST_USE bool shell_split(struct arena *a, const char *text, strv *words);
const char *shell_join(struct arena *a, strv words);

#endif
