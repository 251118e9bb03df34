/* The first part of a command that keeps a lock. Each function returns uv's exit status. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_RESOLVE_H
#define PKGWICKET_MANAGER_UV_DRIVER_RESOLVE_H

#include "manager/uv/driver/gated.h"

/* Runs CALL through the gate. LOCK, unless it is NULL, is what uv is to find in uv.lock but for its indexes. */
int uv_resolve(struct job *job, struct uv_call *call, const char *lock);
/* Under uv's own default index, or under the policy's, which is what the gate writes. */
bool uv_lock_is_current(struct job *job);
/* Brings the lock up to date, if it is not. */
int uv_resolve_lock(struct job *job);

#endif
