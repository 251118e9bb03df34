/* apt's driver. */
#ifndef PKGWICKET_MANAGER_APT_ROOT_DRIVER_H
#define PKGWICKET_MANAGER_APT_ROOT_DRIVER_H

#include "runner/job/driver.h"

extern const struct driver apt_driver;

#endif
