/* What a pip command names, and pip will not fetch. The gate holds nothing for it. */
#ifndef PKGWICKET_MANAGER_PIP_DRIVER_NEEDLESS_H
#define PKGWICKET_MANAGER_PIP_DRIVER_NEEDLESS_H

#include "runner/job/job.h"

/* Takes out of DRAFT each URL, repository and path whose marker is false on this machine. */
void needless_drop_unmarked(struct job *job, struct step *draft);
/*
 * Takes out of the job's stops each hold on the age of a package that is installed in a version that fits. That version
 * is still refused if it is denied or malicious, and the index still holds any file that pip does ask for.
 */
void needless_waive_installed(struct job *job);
/* After pip has succeeded: drops the holds that the index has noted for names that were installed already. */
void needless_forget_installed(struct job *job);

#endif
