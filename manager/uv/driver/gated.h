/* Runs uv against the run's index. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_GATED_H
#define PKGWICKET_MANAGER_UV_DRIVER_GATED_H

#include "runner/job/launch.h"

/* The gate's URL for the registry at URL, or with NULL for the upstream. */
const char *uv_index_url(const struct job *job, const char *url);
/* Runs uv with ARGS, whose options end at OPTIONS_END, and explains the outcome. */
int uv_run_gated(struct job *job, strv args, size_t options_end);

#endif
