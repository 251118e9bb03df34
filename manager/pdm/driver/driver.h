/* Runs PDM with the caller's own rights. */
#ifndef PKGWICKET_MANAGER_PDM_DRIVER_DRIVER_H
#define PKGWICKET_MANAGER_PDM_DRIVER_DRIVER_H

#include "runner/job/driver.h"

extern const struct driver pdm_driver;

#endif
