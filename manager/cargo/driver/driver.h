/* Runs cargo, which never installs for root. docs/managers/cargo.md says how each kind of command is gated. */
#ifndef PKGWICKET_MANAGER_CARGO_DRIVER_DRIVER_H
#define PKGWICKET_MANAGER_CARGO_DRIVER_DRIVER_H

#include "runner/job/driver.h"

extern const struct driver cargo_driver;

#endif
