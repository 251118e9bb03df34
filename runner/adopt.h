/* Covers a manager that was installed after set-up, whose registry and configuration set-up could not know. */
#ifndef PKGWICKET_RUNNER_ADOPT_H
#define PKGWICKET_RUNNER_ADOPT_H

#include "lib/policy/policy.h"

/* wrappers_update(), whose failure is told and stops nothing. */
void adopt_wrappers(struct arena *a, const struct policy *policy, const char *path);
/* That, and set-up for a new manager. Does nothing if there is no such manager. False after saying what has failed.
 * Needs root. */
bool adopt_new_managers(struct arena *a, const struct policy *policy);

#endif
