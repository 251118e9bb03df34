/* Finds out which registries npm uses, with their credentials, and where its global npmrc is. */
#ifndef PKGWICKET_MANAGER_NPM_SETUP_DISCOVER_H
#define PKGWICKET_MANAGER_NPM_SETUP_DISCOVER_H

#include "cli/setup/kit/inquiry.h"

void npm_discover_settings(struct inquiry *inquiry);

#endif
