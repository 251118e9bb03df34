/*
 * The commands that work on a project. Only resolving goes through the gate's index. The lockfile is then judged, and
 * cargo is kept to it, but downloads and builds in the same directories as without the gate.
 */
#ifndef PKGWICKET_MANAGER_CARGO_DRIVER_PROJECT_H
#define PKGWICKET_MANAGER_CARGO_DRIVER_PROJECT_H

#include "manager/cargo/driver/state.h"

/* Has the typed command, of the kind CARGO_USES, fail where it would change the lockfile. */
void cargo_project_keep_to_lock(struct arena *a, struct step *draft);
/* Does the command promise that by itself? */
bool cargo_project_is_locked(const struct job *job);

/* For `pkgwicket check`: judges the lockfile as it is. */
void cargo_project_forecast(struct job *job);
/* These run a command of the kind CARGO_EDITS, and any other. After a stop, the project's files are as before. */
int cargo_project_edit(struct job *job);
int cargo_project_use(struct job *job);

#endif
