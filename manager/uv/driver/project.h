/*
 * A command that keeps a lock runs in three parts: the lock is resolved through the gate; it is judged; and the rest
 * runs with --frozen, which installs the lock and leaves it alone.
 */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_PROJECT_H
#define PKGWICKET_MANAGER_UV_DRIVER_PROJECT_H

#include "runner/job/job.h"

/* Where the command keeps its lock, once the manifests are known; NULL if it uses none. */
const char *uv_project_lock_path(struct job *job);
/* What `pkgwicket check` can tell without resolving. */
void uv_project_forecast(struct job *job);
int uv_project_run(struct job *job);

#endif
