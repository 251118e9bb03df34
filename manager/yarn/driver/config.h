/* yarn's configuration as the caller has it: .yarnrc and npmrc for yarn 1, and .yarnrc.yml for later versions. */
#ifndef PKGWICKET_MANAGER_YARN_DRIVER_CONFIG_H
#define PKGWICKET_MANAGER_YARN_DRIVER_CONFIG_H

#include "manager/yarn/driver/state.h"

/* Reads the files of both kinds, as yarn 1 hands over by either. */
void yarn_config_read_files(struct job *job, struct yarn_state *state);
/* The value that wins in .yarnrc, as a path from its file's directory; or NULL. */
const char *yarn_config_path(struct arena *a, const struct yarn_state *state, const char *key);
/* The release that yarn is told to hand over to, or NULL. */
const char *yarn_config_own_path(const struct job *job, const struct yarn_state *state);
/* Once the version is known. A setting that names the gate or yarn's own default is left out. */
npm_settings yarn_config_settings(struct job *job, const struct yarn_state *state);

#endif
