/* Chooses and opens the bundle that `pkgwicket inject` sends. */
#ifndef PKGWICKET_CLI_SETUP_INJECT_BUNDLE_H
#define PKGWICKET_CLI_SETUP_INJECT_BUNDLE_H

#include "lib/base/text.h"

/* FACTS are the NAME=VALUE lines that the target's probe has printed. Such as "amd64-glibc", or NULL with an error. */
const char *inject_bundle_flavour(struct arena *a, strv facts, struct error *error);

/* These give a descriptor, or -1 with an error. GIVEN is a bundle, a directory of them, or NULL. */
int inject_bundle_open(struct arena *a, const char *given, strv facts, struct error *error);
/* All of it is uncompressed first: gzip notices damage only at the end, and by then tar would have succeeded. */
int inject_bundle_uncompress(struct arena *a, int bundle, struct error *error);

#define INJECT_SHARED_BUNDLES "/usr/share/pkgwicket"

#endif
