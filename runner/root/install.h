/* Carries out a job's order for pip or npm, without root running either. Each returns the exit status. */
#ifndef PKGWICKET_RUNNER_ROOT_INSTALL_H
#define PKGWICKET_RUNNER_ROOT_INSTALL_H

#include "runner/job/job.h"

int pip_install_as_root(struct job *job);
int npm_install_as_root(struct job *job);

#endif
