/* `uv pip compile`, which may write its indexes and their files into its output. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_COMPILE_H
#define PKGWICKET_MANAGER_UV_DRIVER_COMPILE_H

#include "runner/job/job.h"

int uv_compile_run(struct job *job);

#endif
