/* Finishes or undoes what a runner that was killed has left, logs how that ended, and removes its work directory. */
#ifndef PKGWICKET_RUNNER_RECOVER_H
#define PKGWICKET_RUNNER_RECOVER_H

#include "lib/policy/policy.h"

#include <sys/types.h>

/* For every abandoned directory. */
void recover_all(const struct policy *policy);

/* A process that does it for one directory, as soon as this process dies. */
struct janitor {
    pid_t pid; /* 0 for none; the next command then does it */
    int lifeline;
};

struct janitor janitor_start(const struct policy *policy, const char *folder);
void janitor_dismiss(struct janitor *janitor);

#endif
