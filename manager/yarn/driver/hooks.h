/*
 * Runs yarn with yarn-hooks.cjs loaded into it. yarn keeps its own settings, and so writes its files as it would
 * without the gate. The module brings its requests to the run's index, has the index judge what it takes from its
 * cache, and starts its dependencies' scripts through the script shell.
 */
#ifndef PKGWICKET_MANAGER_YARN_DRIVER_HOOKS_H
#define PKGWICKET_MANAGER_YARN_DRIVER_HOOKS_H

#include "manager/yarn/driver/state.h"

/* Returns the exit status. */
int yarn_run_with_hooks(struct job *job, const struct yarn_state *state);

#endif
