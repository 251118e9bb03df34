/* uv's two halves: `uv pip`, `uv tool` and their like in uv.c, and the commands that keep a uv.lock in uv_project.c. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_DRIVER_H
#define PKGWICKET_MANAGER_UV_DRIVER_DRIVER_H

#include "runner/job/manager.h"

/* The gate's address for the registry at URL, or for the upstream with NULL. */
const char *uv_index_url(const struct job *job, const char *url);
/* The typed options among the space-separated NAMES, as words. */
strv uv_typed_options(struct job *job, const char *names);
/* Runs uv with ARGS against the run's index, and explains the outcome. */
int uv_run_gated(struct job *job, strv args);

/* Finds the project or script that the command works on. False if it keeps no lock. */
bool uv_project_find(struct job *job);
void uv_project_judge(struct job *job);
int uv_project_run(struct job *job);
/* The folder that uv starts its search from. */
const char *uv_start_folder(struct job *job);

#endif
