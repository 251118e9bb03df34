/* pnpm's command line. A step has npm's names for the verbs and options that the two share. */
#ifndef PKGWICKET_MANAGER_PNPM_GRAMMAR_GRAMMAR_H
#define PKGWICKET_MANAGER_PNPM_GRAMMAR_GRAMMAR_H

#include "lib/command/grammar.h"
#include "manager/pnpm/grammar/frontends.h"

extern const struct grammar pnpm_grammar;

/* The words of a pnpm command, without a prefix such as `recursive`. */
struct verdict pnpm_words(struct arena *a, strv args, struct words *words);
/* A setting's name as an option has it: script-shell for scriptShell or script_shell. */
const char *pnpm_setting_name(struct arena *a, const char *spelling);

#endif
