/* The URIs of apt's archives and their files, with any of apt's transports. */
#ifndef PKGWICKET_REGISTRY_APT_URI_H
#define PKGWICKET_REGISTRY_APT_URI_H

#include "lib/base/text.h"

/* With this machine's architecture for $(ARCH), as apt reads a source. */
const char *apt_uri_expanded(struct arena *a, const char *uri);
/* The archive as the policy can list it: without credentials, and with a final slash. */
const char *apt_uri_public(struct arena *a, const char *archive);
/* The decoded path of FILE within ARCHIVE, however each is spelled; or NULL if it lies elsewhere. */
const char *apt_uri_within(struct arena *a, const char *file, const char *archive);
/* The URI of such a PATH in ARCHIVE. */
const char *apt_uri_join(struct arena *a, const char *archive, const char *path);
/* The path of a file: or copy: URI, or NULL. */
const char *apt_uri_local(struct arena *a, const char *uri);
/* Where the list of a mirror transport's ARCHIVE is, or NULL for any other transport. */
const char *apt_uri_mirror_list(struct arena *a, const char *archive);

#endif
