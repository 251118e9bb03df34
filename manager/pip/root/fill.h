/* Has pip install a job's order into a stage, as the build user, with the wheels that root has had built for it. */
#ifndef PKGWICKET_MANAGER_PIP_ROOT_FILL_H
#define PKGWICKET_MANAGER_PIP_ROOT_FILL_H

#include "manager/pip/root/wheels.h"

/* Start one as { .job = ..., .stage = ..., .target = ... }. */
struct pip_fill {
    struct job *job;
    struct stage *stage;
    const struct pip_target *target;
    struct pip_wheels wheels;
    const char *root;    /* of the stage */
    strv seeds;          /* root's own files in it */
    pip_originv origins; /* every wheel that pip could have installed */
};

/* Runs pip until it wants no more wheels built. Returns the exit status. */
int pip_fill_stage(struct pip_fill *fill);
/* Writes ORDER's requirements and constraints under given/, and returns the options that name them. */
strv pip_file_options(struct job *job, const struct order *order);

#endif
