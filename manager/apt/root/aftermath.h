/* What dpkg has done after the runner died. */
#ifndef PKGWICKET_MANAGER_APT_ROOT_AFTERMATH_H
#define PKGWICKET_MANAGER_APT_ROOT_AFTERMATH_H

#include "runner/job/driver.h"

struct aftermath apt_aftermath(struct arena *a, const char *directory);

#endif
