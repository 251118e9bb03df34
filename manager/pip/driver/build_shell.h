/* How pip starts a source build, and so what that needs in the sandbox. */
#ifndef PKGWICKET_MANAGER_PIP_DRIVER_BUILD_SHELL_H
#define PKGWICKET_MANAGER_PIP_DRIVER_BUILD_SHELL_H

#include "runner/job/job.h"

#define PIP_BUILD_SHELL "pip-build"
#define PYTHON_BUILD_SHELL "python-build"

/* False after adding a stop. */
MUST_USE bool pip_builds_watch(struct job *job);
int pip_build_shell_main(struct arena *a, strv argv, strv env);
/* For an adapter: its first argument describes the build, in JSON, and the rest call a PEP 517 hook. */
int python_build_shell_main(struct arena *a, strv argv, strv env);

#endif
