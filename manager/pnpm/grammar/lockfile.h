/* What a pnpm-lock.yaml pins. */
#ifndef PKGWICKET_MANAGER_PNPM_GRAMMAR_LOCKFILE_H
#define PKGWICKET_MANAGER_PNPM_GRAMMAR_LOCKFILE_H

#include "lib/command/step.h"

/* Appends the packages of one of its documents to STEP. Optional ones for another CPU are left out, unless that is
 * NULL. */
struct verdict lockfile_pnpm(struct arena *a, const struct json *document, const char *cpu, struct step *step);

#endif
