/* What an npm tarball holds besides its own code. The registry's entry for it is no proof of that. */
#ifndef PKGWICKET_REGISTRY_NPM_SERVICE_CONTENTS_H
#define PKGWICKET_REGISTRY_NPM_SERVICE_CONTENTS_H

#include "lib/base/table.h"
#include "lib/policy/ecosystem.h"
#include "service/base/blob.h"

struct npm_bundled {
    const char *path;           /* such as node_modules/a/node_modules/@b/c */
    const char *alias;          /* the name that it is required by: @b/c */
    const char *name, *version; /* from its package.json, or NULL */
};

struct npm_contents {
    struct arena *arena;
    const struct json *manifest, *shrinkwrap;
    const char *manifest_digest; /* by which root knows the package in a stage */
    bool has_shrinkwrap;
    VEC(struct npm_bundled *) bundled;
    struct table by_path;
};

MUST_USE bool npm_contents_read(struct arena *a, const struct blob *tarball, struct npm_contents *contents,
                                struct error *error);
/* The URLs, repositories and paths outside the package that its package.json and its shrinkwrap name. */
packagev npm_contents_foreign(const struct npm_contents *contents);

#endif
