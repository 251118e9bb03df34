/* npm's configuration as the caller has it: the command line, variables, and the project's, user's and global npmrc. */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_CONFIG_H
#define PKGWICKET_MANAGER_NPM_DRIVER_CONFIG_H

#include "runner/job/job.h"

struct npm_setting {
    const char *key, *value, *where;
};

typedef VEC(struct npm_setting) npm_settings;

/* The scope that a package's name or a setting's key starts with, or NULL. */
const char *npm_scope_of(struct arena *a, const char *name);
/* The project's directory and, if it is in a workspace, that one's. None for a global install. */
strv npm_config_roots(const struct job *job);
/* The registries, script-shell and noproxy, each with the value that wins. */
npm_settings npm_config_read(struct job *job);
const char *npm_config_get(npm_settings settings, const char *key);
/* For verbs that install nothing but talk to the registry, such as publish: undoes the system-wide setting. */
void npm_config_send_upstream(struct job *job);

#endif
