/* uv's configuration, as the caller has it. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_CONFIG_H
#define PKGWICKET_MANAGER_UV_DRIVER_CONFIG_H

#include "runner/job/job.h"

/* The directory that uv starts its search from. */
const char *uv_start_directory(const struct job *job);
/* Adds the indexes of uv's files and variables to DRAFT, before the typed ones. */
void uv_config_read(struct job *job, struct step *draft);
/* Takes the variables that name an index out of the job's environment. */
void uv_config_unset_indexes(struct job *job);

#endif
