/*
 * The caller's next program of a name on PATH. That may be a shim, which looks the name up again and finds the wrapper,
 * so the job's environment is given a note of what has been started.
 */
#ifndef PKGWICKET_RUNNER_JOB_NEXT_PROGRAM_H
#define PKGWICKET_RUNNER_JOB_NEXT_PROGRAM_H

#include "runner/job/job.h"

/* NULL if there is none. */
const char *next_program(struct job *job, const char *name);

#endif
