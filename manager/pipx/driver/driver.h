/* pipx's driver. */
#ifndef PKGWICKET_MANAGER_PIPX_DRIVER_DRIVER_H
#define PKGWICKET_MANAGER_PIPX_DRIVER_DRIVER_H

#include "runner/job/driver.h"

extern const struct driver pipx_driver;

#endif
