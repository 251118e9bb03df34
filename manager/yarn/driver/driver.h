/* yarn's driver. */
#ifndef PKGWICKET_MANAGER_YARN_DRIVER_DRIVER_H
#define PKGWICKET_MANAGER_YARN_DRIVER_DRIVER_H

#include "runner/job/driver.h"

extern const struct driver yarn_driver;

#endif
