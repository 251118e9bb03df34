/* Runs bun. */
#ifndef PKGWICKET_MANAGER_BUN_DRIVER_DRIVER_H
#define PKGWICKET_MANAGER_BUN_DRIVER_DRIVER_H

#include "runner/job/driver.h"

extern const struct driver bun_driver;

#endif
