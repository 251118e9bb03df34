/* Runs pnpm. */
#ifndef PKGWICKET_MANAGER_PNPM_DRIVER_DRIVER_H
#define PKGWICKET_MANAGER_PNPM_DRIVER_DRIVER_H

#include "runner/job/driver.h"

extern const struct driver pnpm_driver;

#endif
