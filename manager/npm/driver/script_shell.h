/* A driver's side of the shell in manager/npm/driver/scripts.h. Any manager of npm's may use it. */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_SCRIPT_SHELL_H
#define PKGWICKET_MANAGER_NPM_DRIVER_SCRIPT_SHELL_H

#include "runner/job/job.h"

/*
 * Changes the job's environment. CALLERS_SHELL may be NULL. ALIASES are the directories that hold another package than
 * the one they are named for. Returns the file that the shell reports to, or NULL after adding a stop.
 */
const char *npm_script_shell_instruct(struct job *job, const char *callers_shell, strv aliases);
/* Returns the exit status. A `rebuild` fails with a hold, but for an optional dependency that it was not asked for. */
int npm_script_shell_collect(struct job *job, const char *report_file, int status);

#endif
