/* A project's uv.lock. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_LOCK_H
#define PKGWICKET_MANAGER_UV_DRIVER_LOCK_H

#include "manager/uv/driver/project.h"

void uv_lock_judge(struct job *job, const struct uv_project *project);
/* LOCK with the registry's URL for each of the gate's, spelled as in OLD_LOCK if that is given and has it. */
const char *uv_lock_without_gate(const struct job *job, const char *lock, const char *old_lock);

#endif
