/* The verdict on what apt would do. */
#ifndef PKGWICKET_MANAGER_APT_ROOT_CHANGES_H
#define PKGWICKET_MANAGER_APT_ROOT_CHANGES_H

#include "runner/job/job.h"

/* Judges the helper's "changes": removals, the policy's lists, and the age of what a third party ships. */
bool apt_judge_changes(struct job *job, const struct json *changes);

#endif
