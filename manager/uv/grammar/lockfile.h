/* uv.lock. */
#ifndef PKGWICKET_MANAGER_UV_GRAMMAR_LOCKFILE_H
#define PKGWICKET_MANAGER_UV_GRAMMAR_LOCKFILE_H

#include "lib/command/step.h"

/* Appends the package of one [[package]] to STEP, unless that lies on this machine. */
struct verdict lockfile_uv_entry(struct arena *a, const struct json *entry, struct step *step);

#endif
