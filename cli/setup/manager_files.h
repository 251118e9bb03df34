/*
 * What pip and npm would say of their settings, read from their files: starting either takes longer than all the rest
 * of setup. Each function gives NULL unless the installation is a plain one, and the manager is then asked.
 */
#ifndef PKGWICKET_CLI_SETUP_MANAGER_FILES_H
#define PKGWICKET_CLI_SETUP_MANAGER_FILES_H

#include "lib/base/json.h"

/* pip's built-in index. PROGRAM may be NULL. */
const char *manager_files_pip_index(struct arena *a, const char *program);
/* "userconfig", "globalconfig" and the built-in "registry", as in `npm config list --json`. */
const struct json *manager_files_npm_config(struct arena *a, const char *program, strv env);

#endif
