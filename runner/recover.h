/* Finishes or undoes what a runner that was killed has left, logs how that ended, and removes its work directory. */
#ifndef PKGWICKET_RUNNER_RECOVER_H
#define PKGWICKET_RUNNER_RECOVER_H

#include "lib/policy/policy.h"

/* For every abandoned directory. Needs root. */
void recover_all(const struct policy *policy);

#endif
