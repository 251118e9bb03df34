/*
 * What manifests and lockfiles ask for. Each function takes a parsed document (TOML too comes as JSON) and appends
 * its packages and indexes to a step.
 */
#ifndef PKGWICKET_LIB_COMMAND_LOCKFILE_H
#define PKGWICKET_LIB_COMMAND_LOCKFILE_H

#include "lib/command/step.h"

/* package-lock.json or npm-shrinkwrap.json, of version 1, 2 or 3. What is for another system than CPU is left out. */
struct verdict lockfile_npm(struct arena *a, const struct json *lock, const char *cpu, struct step *step);
/* The URL, git and alias dependencies of a package.json. Those from the registry are the index's business. */
void manifest_npm(struct arena *a, const struct json *manifest, struct step *step);
struct verdict lockfile_uv(struct arena *a, const struct json *lock, struct step *step);
/* pylock.toml (PEP 751). FOLDER is where it lies. */
struct verdict lockfile_pylock(struct arena *a, const struct json *lock, const char *folder, struct step *step);
/* The URL and git dependencies of a pyproject.toml, and with FOR_UV those of its [tool.uv.sources]. */
void manifest_pyproject(struct arena *a, const struct json *project, bool for_uv, struct step *step);
/* The indexes in uv.toml, or in [tool.uv]. */
void manifest_uv_settings(struct arena *a, const struct json *settings, const char *where, struct step *step);

#endif
