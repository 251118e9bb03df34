/* pipenv's command line. */
#ifndef PKGWICKET_MANAGER_PIPENV_GRAMMAR_GRAMMAR_H
#define PKGWICKET_MANAGER_PIPENV_GRAMMAR_GRAMMAR_H

#include "lib/command/grammar.h"

extern const struct grammar pipenv_grammar;

#endif
