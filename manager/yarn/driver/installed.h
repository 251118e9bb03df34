/* What yarn has installed: a node_modules of any of its layouts, or the map of Plug'n'Play. */
#ifndef PKGWICKET_MANAGER_YARN_DRIVER_INSTALLED_H
#define PKGWICKET_MANAGER_YARN_DRIVER_INSTALLED_H

#include "lib/state/inventory.h"

/* The files that can hold that map, with spaces between. */
#define YARN_MAPS ".pnp.cjs .pnp.js .pnp.data.json"

/* It takes one of those files for a directory. */
extern const struct inventory_reader yarn_reader;

#endif
