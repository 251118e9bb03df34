/* corepack's command line. An order for root is `enable` or `disable`, with the options "pnpm" and "yarn". */
#ifndef PKGWICKET_MANAGER_COREPACK_GRAMMAR_GRAMMAR_H
#define PKGWICKET_MANAGER_COREPACK_GRAMMAR_GRAMMAR_H

#include "lib/command/grammar.h"
#include "manager/corepack/grammar/frontends.h"

extern const struct grammar corepack_grammar;

/* The registry's package for that release of MANAGER. */
const char *corepack_package_of(const char *manager, const char *version);
/* Adds SPEC to the step's packages if it is MANAGER@VERSION or MANAGER@URL. For any other, corepack has to ask. */
void corepack_add_pin(struct arena *a, struct step *step, const char *spec);

#endif
