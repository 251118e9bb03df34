/* What a pip with the caller's own rights has installed. */
#ifndef PKGWICKET_MANAGER_PIP_DRIVER_OUTCOME_H
#define PKGWICKET_MANAGER_PIP_DRIVER_OUTCOME_H

#include "runner/job/job.h"

/* The distributions that are there before pip runs. */
struct table outcome_before(struct job *job);
/* By pip's REPORT. There is none before pip 22.2, or if the caller has asked for it; what is new since BEFORE then
 * tells. */
installedv outcome_installed(struct job *job, const char *report, const struct table *before);

#endif
