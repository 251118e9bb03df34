/* Runs pipenv with the caller's own rights. */
#ifndef PKGWICKET_MANAGER_PIPENV_DRIVER_DRIVER_H
#define PKGWICKET_MANAGER_PIPENV_DRIVER_DRIVER_H

#include "runner/job/driver.h"

extern const struct driver pipenv_driver;

#endif
