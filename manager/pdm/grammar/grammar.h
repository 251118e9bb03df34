/* PDM's command line. */
#ifndef PKGWICKET_MANAGER_PDM_GRAMMAR_GRAMMAR_H
#define PKGWICKET_MANAGER_PDM_GRAMMAR_GRAMMAR_H

#include "lib/command/grammar.h"

extern const struct grammar pdm_grammar;

#endif
