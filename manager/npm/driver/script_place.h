/* Which package a script belongs to, by where npm has started it. */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_SCRIPT_PLACE_H
#define PKGWICKET_MANAGER_NPM_DRIVER_SCRIPT_PLACE_H

#include "registry/npm/scripts.h"

struct script_place {
    const char *tree;      /* the outermost node_modules, without links */
    const char *directory; /* the package's, as npm has it, but within TREE */
    const char *name;      /* that its place gives it */
    bool is_clone;         /* of an approved repository, which npm prepares in its cache. It has no name yet */
};

/* False for a script of the caller's own project. */
bool script_place_find(struct arena *a, strv env, struct script_place *place);
/* Is this process really there? Another package's script could have put a link in the way. */
bool script_place_is_current(struct arena *a, const struct script_place *place);
struct npm_script script_place_identify(struct arena *a, const struct script_place *place, strv env);

/* The name that DIRECTORY's place gives it; NULL for one that is no installed dependency. */
const char *npm_installed_as(const char *directory);

#endif
