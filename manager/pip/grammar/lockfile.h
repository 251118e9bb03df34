/* What Python's manifests and lockfiles ask for. Each function takes a parsed document, and appends its packages and
 * indexes to a step. */
#ifndef PKGWICKET_MANAGER_PIP_GRAMMAR_LOCKFILE_H
#define PKGWICKET_MANAGER_PIP_GRAMMAR_LOCKFILE_H

#include "lib/command/step.h"

struct verdict lockfile_uv(struct arena *a, const struct json *lock, struct step *step);
/* pylock.toml (PEP 751). FOLDER is where it lies. */
struct verdict lockfile_pylock(struct arena *a, const struct json *lock, const char *folder, struct step *step);
/* The URL and git dependencies of a pyproject.toml, and with FOR_UV those of its [tool.uv.sources]. */
void manifest_pyproject(struct arena *a, const struct json *project, bool for_uv, struct step *step);
/* The indexes in uv.toml, or in [tool.uv]. */
void manifest_uv_settings(struct arena *a, const struct json *settings, const char *where, struct step *step);

#endif
