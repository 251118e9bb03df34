/* Asks libapt-pkg, in a process of its own: see shim/apt_main.c. */
#ifndef PKGWICKET_MANAGER_APT_ROOT_HELPER_H
#define PKGWICKET_MANAGER_APT_ROOT_HELPER_H

#include "runner/job/job.h"

/* NULL after adding a stop. */
const struct json *apt_ask_helper(struct job *job, const char *verb, strv settings, strv names);

#endif
