/* Finds cargo's registries. Its configuration is left as it is: any other URL would have it rebuild everything. */
#ifndef PKGWICKET_MANAGER_CARGO_SETUP_SETUP_H
#define PKGWICKET_MANAGER_CARGO_SETUP_SETUP_H

#include "cli/setup/kit/manager_setup.h"

extern const struct manager_setup cargo_setup;

#endif
