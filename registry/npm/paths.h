/* Where npm's registries, and the gate's index for npm, keep things. */
#ifndef PKGWICKET_REGISTRY_NPM_PATHS_H
#define PKGWICKET_REGISTRY_NPM_PATHS_H

#include "lib/base/text.h"

/* These follow the gate's first segment. */
#define NPM_INDEX_PATH "/npm"
#define NPM_TARBALL_PATH "/tarball/"
/* Around the encoded source of a dependency that is not approved. */
#define NPM_FOREIGN_PATH "/foreign/"
#define NPM_FOREIGN_END "/held.tgz"

struct npm_release_name {
    const char *name, *version;
};

/* Most registries keep a tarball at NAME/-/BASE-VERSION.tgz. False for any other URL or path. */
MUST_USE bool npm_release_at(struct arena *a, const char *url, struct npm_release_name *release);

#endif
