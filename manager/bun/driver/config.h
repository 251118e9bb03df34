/* Where a bun command works, and with which settings. */
#ifndef PKGWICKET_MANAGER_BUN_DRIVER_CONFIG_H
#define PKGWICKET_MANAGER_BUN_DRIVER_CONFIG_H

#include "manager/npm/driver/config.h"

/* The directory of the project or of its workspace, or that of the global packages. */
const char *bun_root(const struct job *job);
/* Under npm's names, each with the value that wins. Hands bun's own logins to the job. ROOT may be NULL. */
npm_settings bun_config_read(struct job *job, const char *root);
/* Patterns for the directories in which bunx keeps the package NAME. */
strv bun_x_places(const struct job *job, const char *name);

#endif
