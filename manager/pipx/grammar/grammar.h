/* pipx's command line. */
#ifndef PKGWICKET_MANAGER_PIPX_GRAMMAR_GRAMMAR_H
#define PKGWICKET_MANAGER_PIPX_GRAMMAR_GRAMMAR_H

#include "lib/command/grammar.h"

extern const struct grammar pipx_grammar;

#endif
