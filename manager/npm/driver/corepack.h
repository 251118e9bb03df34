/* Which release corepack would run for a manager, as far as files tell that. */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_COREPACK_H
#define PKGWICKET_MANAGER_NPM_DRIVER_COREPACK_H

#include "lib/base/text.h"

/* For one of corepack's shims, or corepack with a manager's name after it: NAME or NAME@RANGE. Otherwise NULL. */
const char *corepack_manager_in(struct arena *a, strv words);
/* What the project in the current directory asks for, as NAME@VERSION without its hash; or NULL. */
const char *corepack_projects_choice(struct arena *a, strv env);
/* For MANAGER, the version that is typed, the project's, or the last known good one. NULL if corepack has to ask. */
const char *corepack_version(struct arena *a, const char *manager, strv env);
/* It has a directory NAME/VERSION for each release that has been fetched. */
const char *corepack_cache(struct arena *a, strv env);

#endif
