/* The last two parts of a command that keeps a lock: judging the lock, and installing it. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_INSTALL_H
#define PKGWICKET_MANAGER_UV_DRIVER_INSTALL_H

#include "runner/job/job.h"

/* Returns uv's exit status. It ends the TURN on the project's files as soon as it needs that no longer. */
int uv_install(struct job *job, int *turn);

#endif
