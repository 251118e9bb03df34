/* Carries out a job's order for pip in a stage, so that root runs no pip. */
#ifndef PKGWICKET_MANAGER_PIP_ROOT_INSTALL_H
#define PKGWICKET_MANAGER_PIP_ROOT_INSTALL_H

#include "runner/job/job.h"

/* Returns the exit status. */
int pip_install_as_root(struct job *job);

#endif
