/* bun's part in set-up. */
#ifndef PKGWICKET_MANAGER_BUN_SETUP_SETUP_H
#define PKGWICKET_MANAGER_BUN_SETUP_SETUP_H

#include "cli/setup/kit/manager_setup.h"

extern const struct manager_setup bun_setup;

#endif
