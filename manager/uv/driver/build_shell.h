/* How uv starts a source build, and so what that needs in the sandbox. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_BUILD_SHELL_H
#define PKGWICKET_MANAGER_UV_DRIVER_BUILD_SHELL_H

#include "runner/job/job.h"

#define UV_BUILD_SHELL "uv-build"

/* False after adding a stop. */
MUST_USE bool uv_builds_watch(struct job *job);
int uv_build_shell_main(struct arena *a, strv argv, strv env);

#endif
