/* One install script as a process in a stage, with the variables that npm would give it. */
#ifndef PKGWICKET_MANAGER_NPM_ROOT_SCRIPT_PROCESS_H
#define PKGWICKET_MANAGER_NPM_ROOT_SCRIPT_PROCESS_H

#include "manager/npm/root/staged.h"

/* Its sandbox can read the stage and write the package. HOME and the user are still to be chosen. */
struct stage_process npm_script_process(struct stage *stage, const struct npm_staged *staged,
                                        const struct npm_package *package, const char *event, const char *script);

#endif
