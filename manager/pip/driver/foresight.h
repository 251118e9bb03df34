/* What is judged before a project's manager starts, whose adapter has the last word. */
#ifndef PKGWICKET_MANAGER_PIP_DRIVER_FORESIGHT_H
#define PKGWICKET_MANAGER_PIP_DRIVER_FORESIGHT_H

#include "manager/pip/grammar/project.h"
#include "runner/job/job.h"

/*
 * For gather(). Those of SOURCES that the policy knows become the job's registries, and the caller's logins for them
 * are offered. ENV has the variables that they name. The typed words stay as they are, as the manager writes them down.
 */
void foresight_gather(struct job *job, project_sources sources, strv env);
/* For judge(). PINS are a lockfile's, for a forecast; it leaves out the conditional ones. */
void foresight_judge(struct job *job, packagev pins);

#endif
