/* bun's command line. A step has npm's names for the verbs and options that the two share. */
#ifndef PKGWICKET_MANAGER_BUN_GRAMMAR_GRAMMAR_H
#define PKGWICKET_MANAGER_BUN_GRAMMAR_GRAMMAR_H

#include "lib/command/grammar.h"
#include "manager/bun/grammar/frontends.h"

extern const struct grammar bun_grammar;

#endif
