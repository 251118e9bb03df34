/* The project or script that a uv command works on, if that keeps a lock. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_PROJECT_H
#define PKGWICKET_MANAGER_UV_DRIVER_PROJECT_H

#include "runner/job/job.h"

struct uv_project {
    const char *manifest;
    const char *script; /* the same, if it is a script with its dependencies in a comment */
};

/* NULL if the command uses no lock. */
struct uv_project *uv_project_find(const struct job *job);
/* Adds the manifest's foreign dependencies to DRAFT. */
void uv_project_read_manifest(struct job *job, const struct uv_project *project, struct step *draft);
/* NULL if a project has none yet. */
const char *uv_lock_path(const struct job *job, const struct uv_project *project);
/* Is one of the space-separated OPTIONS typed, or the VARIABLE true? */
bool uv_flag(const struct job *job, const char *options, const char *variable);

#endif
