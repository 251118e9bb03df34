/* The projects and scripts that a uv command works on. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_MANIFESTS_H
#define PKGWICKET_MANAGER_UV_DRIVER_MANIFESTS_H

#include "manager/uv/driver/state.h"

/* The directory that uv starts its search from. */
const char *uv_start_directory(const struct job *job);
/* Finds the script and the workspace, for the job's state. */
void uv_manifests_find(struct job *job);
/* Adds those that the step names as requirements, and those that the paths in their sources lead to. */
void uv_manifests_follow(struct job *job);

/* NULL if there is no such file, or the script has no such comment. */
struct uv_manifest *uv_manifest_read(struct job *job, const char *path, bool is_script);
/* Parsing takes a process, so callers look at the text first. NULL if it is not TOML. */
const struct json *uv_manifest_parsed(struct job *job, struct uv_manifest *manifest);
/* Its [tool.uv]. */
const struct json *uv_manifest_settings(struct job *job, struct uv_manifest *manifest);
/* Adds its dependencies on URLs and repositories to STEP. */
void uv_manifest_add_foreign(struct job *job, struct uv_manifest *manifest, struct step *step);
/* Only those that it is built with, which no lock has. */
void uv_manifest_add_foreign_to_build(struct job *job, struct uv_manifest *manifest, struct step *step);

#endif
