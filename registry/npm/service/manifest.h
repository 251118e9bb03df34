/* What the gate reads in the entry of one npm release. */
#ifndef PKGWICKET_REGISTRY_NPM_SERVICE_MANIFEST_H
#define PKGWICKET_REGISTRY_NPM_SERVICE_MANIFEST_H

#include "service/protocol.h"

#define NPM_INSTALLED_LISTS "dependencies optionalDependencies peerDependencies"

/* The dependencies in the space-separated LISTS, without those that are bundled. */
packagev npm_manifest_dependencies(struct arena *a, const struct json *entry, const char *lists);
/* Those that would be fetched from a URL or a repository, or taken from outside the package's own directory. */
packagev npm_manifest_foreign(struct arena *a, const struct json *entry);
bool npm_path_leaves_package(const char *path);

const char *npm_manifest_tarball(const struct json *entry);
const char *npm_manifest_digest(const struct json *entry);
/* HASH is one word of a lockfile's "integrity", such as "sha512-...". */
enum hash_match npm_manifest_compare_hash(struct arena *a, const struct json *entry, const char *hash);

#endif
