/* What npm would say of its settings, read from its files: starting it takes longer than all the rest of set-up. */
#ifndef PKGWICKET_MANAGER_NPM_SETUP_CONFIG_FILES_H
#define PKGWICKET_MANAGER_NPM_SETUP_CONFIG_FILES_H

#include "lib/base/text.h"

struct npm_locations {
    const char *user_file;
    const char *global_file;
    const char *registry; /* for when neither file names one */
};

/* False unless the installation is a plain one; npm must then be asked. PROGRAM may be NULL. */
MUST_USE bool npm_locations_from_files(struct arena *a, const char *program, strv env, struct npm_locations *found);

#endif
