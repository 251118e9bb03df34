/* What the caller is told at the end of a job. */
#ifndef PKGWICKET_RUNNER_JOB_MESSAGE_H
#define PKGWICKET_RUNNER_JOB_MESSAGE_H

#include "runner/job/job.h"

/* Safe for a terminal, and without a final newline. Empty if there is nothing to say. The record must be complete. */
const char *job_message(const struct job *job);

#endif
