/* Poetry's driver. */
#ifndef PKGWICKET_MANAGER_POETRY_DRIVER_DRIVER_H
#define PKGWICKET_MANAGER_POETRY_DRIVER_DRIVER_H

#include "runner/job/driver.h"

extern const struct driver poetry_driver;

#endif
