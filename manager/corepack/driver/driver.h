/* corepack's driver. */
#ifndef PKGWICKET_MANAGER_COREPACK_DRIVER_DRIVER_H
#define PKGWICKET_MANAGER_COREPACK_DRIVER_DRIVER_H

#include "runner/job/driver.h"

extern const struct driver corepack_driver;

#endif
