/* uv's driver. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_DRIVER_H
#define PKGWICKET_MANAGER_UV_DRIVER_DRIVER_H

#include "runner/job/driver.h"

extern const struct driver uv_driver;

#endif
