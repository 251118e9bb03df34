/* Keeps the git that a manager starts from repositories that nobody has approved. */
#ifndef PKGWICKET_RUNNER_JOB_GIT_GUARD_H
#define PKGWICKET_RUNNER_JOB_GIT_GUARD_H

#include "runner/job/job.h"

/* Sends git to the gate, which refuses it, for every repository; with SPARE_APPROVED, for those that are not. */
void git_guard(struct job *job, strv *env, bool spare_approved);
/* The URLs under which a manager may give git the approved repositories. */
strv git_guard_approved_urls(const struct job *job);
/* The directories of the approved repositories that are on this machine. */
strv git_guard_local_repositories(const struct job *job);

#endif
