/*
 * What root's own apt may do, and an install through the runner may not: downgrade a protected or essential package,
 * change one that is on hold, or remove the syslog daemon. The plan and the hook both ask here.
 */
#ifndef PKGWICKET_MANAGER_APT_ROOT_GUARD_H
#define PKGWICKET_MANAGER_APT_ROOT_GUARD_H

#include "runner/job/job.h"

struct apt_effect {
    const char *name, *arch;
    const char *version; /* the one that would be installed; NULL for a removal */
};

typedef VEC(struct apt_effect) apt_effectv;

/* Compares each effect with what dpkg has now, and adds a stop for each that is forbidden. */
void apt_guard(struct job *job, apt_effectv effects);

#endif
