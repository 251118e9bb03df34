/*
 * Before 23.1, a pip without the package "wheel" has setup.py install by itself. In the sandbox it installs under an
 * empty root instead, and its files are then copied, as far as a wheel could have put them there.
 */
#ifndef PKGWICKET_MANAGER_PIP_DRIVER_LEGACY_INSTALL_H
#define PKGWICKET_MANAGER_PIP_DRIVER_LEGACY_INSTALL_H

#include "manager/pip/driver/builds.h"

/* Returns the exit status. */
int pip_legacy_install(struct arena *a, const struct python_build *build);

#endif
