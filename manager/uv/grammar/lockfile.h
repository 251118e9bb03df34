/* What uv's own files ask for. Each function takes a parsed document, and appends its packages or indexes to a step. */
#ifndef PKGWICKET_MANAGER_UV_GRAMMAR_LOCKFILE_H
#define PKGWICKET_MANAGER_UV_GRAMMAR_LOCKFILE_H

#include "lib/command/step.h"

/* uv.lock, without what lies on this machine. */
struct verdict lockfile_uv(struct arena *a, const struct json *lock, struct step *step);
/* The indexes in uv.toml, or in [tool.uv]. WHERE names the file. */
void manifest_uv_settings(struct arena *a, const struct json *settings, const char *where, struct step *step);

#endif
