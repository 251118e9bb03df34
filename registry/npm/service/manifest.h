/* What the gate reads in the entry of one npm release. */
#ifndef PKGWICKET_REGISTRY_NPM_SERVICE_MANIFEST_H
#define PKGWICKET_REGISTRY_NPM_SERVICE_MANIFEST_H

#include "lib/base/json.h"
#include "lib/policy/ecosystem.h"

/* The dependencies in the space-separated LISTS, without those that are bundled. With ODD, only those that are no plain
 * range. */
packagev npm_manifest_dependencies(struct arena *a, const struct json *entry, const char *lists, bool odd);
bool npm_path_leaves_package(const char *path);
/* Those that would be fetched from a URL or a repository, or taken from outside the package's own folder. */
packagev npm_manifest_foreign(struct arena *a, const struct json *entry);
bool npm_manifest_has_scripts(const struct json *entry);
const char *npm_manifest_tarball(const struct json *entry);

#define NPM_INSTALLED_LISTS "dependencies optionalDependencies peerDependencies"

#endif
