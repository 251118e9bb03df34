/* npx installs with its scripts off. Before it starts the program, the script shell runs the listed ones. */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_DEFERRED_H
#define PKGWICKET_MANAGER_NPM_DRIVER_DEFERRED_H

#include "lib/base/text.h"

/* Does nothing unless ENV is that of such a start. It then takes the gate's settings out of ENV. */
void npm_deferred_scripts_run(struct arena *a, strv *env);

#endif
