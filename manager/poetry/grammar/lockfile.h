/* What poetry.lock pins. */
#ifndef PKGWICKET_MANAGER_POETRY_GRAMMAR_LOCKFILE_H
#define PKGWICKET_MANAGER_POETRY_GRAMMAR_LOCKFILE_H

#include "lib/command/step.h"

/* Appends the packages of the parsed LOCK to STEP, and the sources that it names for them. */
struct verdict poetry_lock_read(struct arena *a, const struct json *lock, struct step *step);

#endif
