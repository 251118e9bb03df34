/* Poetry's command line. */
#ifndef PKGWICKET_MANAGER_POETRY_GRAMMAR_GRAMMAR_H
#define PKGWICKET_MANAGER_POETRY_GRAMMAR_GRAMMAR_H

#include "lib/command/grammar.h"

extern const struct grammar poetry_grammar;

#endif
