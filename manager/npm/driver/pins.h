/* For advice: what a project declares and has locked, and the command that changes that. */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_PINS_H
#define PKGWICKET_MANAGER_NPM_DRIVER_PINS_H

#include "manager/npm/driver/workspace.h"
#include "runner/job/advice.h"

/* A global install has no project. */
void npm_pins_read(struct arena *a, const struct npm_workspace *workspace, struct project_pins *project);
const char *npm_pins_command(const struct job *job, const struct repinning *repinning);

#endif
