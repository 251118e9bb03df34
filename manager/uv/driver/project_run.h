/*
 * uv writes its index's URL into uv.lock, and refuses a lock that has another. So a project's command runs in three
 * parts: the lock is resolved through the gate and given the registry's own URL back; the lock is judged; and the rest
 * runs with --frozen, which installs the lock and leaves it alone.
 */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_PROJECT_RUN_H
#define PKGWICKET_MANAGER_UV_DRIVER_PROJECT_RUN_H

#include "manager/uv/driver/project.h"

int uv_project_run(struct job *job, const struct uv_project *project);

#endif
