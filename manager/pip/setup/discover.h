/* Finds out which index pip uses. These are members of pip_setup. */
#ifndef PKGWICKET_MANAGER_PIP_SETUP_DISCOVER_H
#define PKGWICKET_MANAGER_PIP_SETUP_DISCOVER_H

#include "cli/setup/kit/inquiry.h"

#define PIP_MACHINE_CONF "/etc/pip.conf"

void pip_discover_settings(struct inquiry *inquiry);
const char *pip_discover_default_index(struct inquiry *inquiry);
const char *pip_discover_pythons_default_index(struct inquiry *inquiry);
void pip_discover_login(struct inquiry *inquiry);

#endif
