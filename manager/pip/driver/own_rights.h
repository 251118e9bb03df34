/* Runs pip with the caller's own rights against the run's index, with the gate as its proxy. */
#ifndef PKGWICKET_MANAGER_PIP_DRIVER_OWN_RIGHTS_H
#define PKGWICKET_MANAGER_PIP_DRIVER_OWN_RIGHTS_H

#include "runner/job/job.h"

int pip_run_with_own_rights(struct job *job);
/* Changes the job's environment, and returns the arguments; or adds a stop. */
strv pip_point_at_gate(struct job *job);
/* Only the environment, for a pip that gets its indexes otherwise. False after adding a stop. */
bool pip_prepare_environment(struct job *job);

#endif
