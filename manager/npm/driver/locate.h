/* Where npm's packages go with the caller's own rights, for runner/job/survey.h. */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_LOCATE_H
#define PKGWICKET_MANAGER_NPM_DRIVER_LOCATE_H

#include "runner/job/job.h"

void npm_locate(struct job *job);

#endif
