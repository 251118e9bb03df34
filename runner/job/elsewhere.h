/* A needless sudo runs with the caller's own rights, so it may install into their home where root would not have. */
#ifndef PKGWICKET_RUNNER_JOB_ELSEWHERE_H
#define PKGWICKET_RUNNER_JOB_ELSEWHERE_H

#include "runner/job/job.h"

/* The state of the driver's places in the caller's home, before the manager runs. Empty unless sudo was needless. */
strv elsewhere_look(const struct job *job);
/* Adds a note for each of them that has changed since BEFORE. */
void elsewhere_tell(struct job *job, strv before);

#endif
