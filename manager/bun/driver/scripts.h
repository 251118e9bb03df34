/* bun has no setting for its scripts' shell, so lib/state/watch_protocol.h catches those that start in a package. */
#ifndef PKGWICKET_MANAGER_BUN_DRIVER_SCRIPTS_H
#define PKGWICKET_MANAGER_BUN_DRIVER_SCRIPTS_H

#include "runner/job/job.h"

#define BUN_SCRIPT_PROGRAM "bun-script"

/* Changes the job's environment. False after adding a stop. */
MUST_USE bool bun_scripts_watch(struct job *job);
int bun_script_main(struct arena *a, strv argv, strv env);

#endif
