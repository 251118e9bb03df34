/* Runs corepack with the run's index as its registry, and a short module that brings its downloads there too. */
#ifndef PKGWICKET_MANAGER_COREPACK_DRIVER_FETCH_H
#define PKGWICKET_MANAGER_COREPACK_DRIVER_FETCH_H

#include "runner/job/job.h"

/* The verb of a step that only has corepack fetch the manager which a shim is about to start. */
#define COREPACK_FETCH_FIRST "fetch"

/* Returns the exit status. */
int corepack_fetch(struct job *job);

#endif
