/* pipenv's part in set-up and `doctor`. */
#ifndef PKGWICKET_MANAGER_PIPENV_SETUP_SETUP_H
#define PKGWICKET_MANAGER_PIPENV_SETUP_SETUP_H

#include "cli/setup/kit/manager_setup.h"

extern const struct manager_setup pipenv_setup;

#endif
