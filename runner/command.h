/* Carries out a command that has come through sudo or the install tool, step by step, each with the rights it needs. */
#ifndef PKGWICKET_RUNNER_COMMAND_H
#define PKGWICKET_RUNNER_COMMAND_H

#include "runner/job/job.h"

#include <sys/types.h>

/*
 * Returns the exit status. RULES are the request's, and are read again if a new manager is adopted. A step with the
 * caller's own rights gets CALLERS_UMASK.
 */
int runner_carry_out(struct arena *a, const struct request *request, struct rules *rules, mode_t callers_umask);

#endif
