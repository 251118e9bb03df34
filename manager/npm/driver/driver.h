/* npm's driver. */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_DRIVER_H
#define PKGWICKET_MANAGER_NPM_DRIVER_DRIVER_H

#include "runner/job/driver.h"

extern const struct driver npm_driver;

#endif
