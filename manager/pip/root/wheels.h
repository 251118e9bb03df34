/*
 * The wheels that root provides for pip in a stage: built from a source distribution, an approved archive or an
 * approved repository, each in a sandbox of its own, or approved as they are.
 */
#ifndef PKGWICKET_MANAGER_PIP_ROOT_WHEELS_H
#define PKGWICKET_MANAGER_PIP_ROOT_WHEELS_H

#include "manager/pip/root/staged.h"

struct pip_wheels {
    struct stage *stage;
    const struct pip_target *target;
    const struct order *order; /* the job's, with each wheel instead of its source */
    pip_originv origins;
    const char *directory; /* for --find-links; NULL while it is empty */
    strv cached;           /* a URL, its wheel and its origin, for each that a dependency names */
    size_t count;
    int status;         /* of the build that failed */
    const char *output; /* the same */
};

/* Each is false after a stop, or after a build that failed. */

/* For the order's own files, URLs and repositories. */
MUST_USE bool pip_wheels_prepare(struct pip_wheels *wheels);
/* For what the service says that pip has wanted. */
MUST_USE bool pip_wheels_provide(struct pip_wheels *wheels, const struct json *wanted);

#endif
