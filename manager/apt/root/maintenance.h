/* The driver of the maintenance commands that go with an install. */
#ifndef PKGWICKET_MANAGER_APT_ROOT_MAINTENANCE_H
#define PKGWICKET_MANAGER_APT_ROOT_MAINTENANCE_H

#include "runner/job/driver.h"

extern const struct driver apt_maintenance_driver;

#endif
