/* Covers a manager that was installed after set-up, whose registry and configuration set-up could not know. */
#ifndef PKGWICKET_RUNNER_ADOPT_H
#define PKGWICKET_RUNNER_ADOPT_H

#include "lib/policy/policy.h"

/* Does nothing if there is no such manager. False after saying what has failed. Needs root. */
bool adopt_new_managers(struct arena *a, const struct policy *policy);

#endif
