/*
 * Runs a maintenance command as root, out of its caller's reach: in a session of its own, with the limits that init
 * has, and with no descriptor or variable of the caller's. A daemon that it leaves behind has none of those either.
 */
#ifndef PKGWICKET_MANAGER_APT_ROOT_DETACHED_H
#define PKGWICKET_MANAGER_APT_ROOT_DETACHED_H

#include "runner/job/job.h"

struct detached {
    strv argv, env;
    bool is_timed; /* it is killed at the job's time limit. No signal of the caller's stops it in any case */
};

/* Returns its exit status. What it has printed is passed on when it has ended. */
int detached_run(struct job *job, struct detached *command);

#endif
