/* Root's half of lib/state/feed_protocol.h: it opens the files and passes their bytes on, and looks at none of them. */
#ifndef PKGWICKET_CLI_FLEET_FEED_IMPORT_H
#define PKGWICKET_CLI_FLEET_FEED_IMPORT_H

#include "lib/base/text.h"
#include "lib/state/feed_protocol.h"

struct imported {
    const char *summary; /* for a person */
    const char *bytes;   /* from an unprivileged process: to be verified. A NUL follows them */
    size_t len;
};

/* SOURCES are files, directories and URLs; none stands for the default list. Of ENV, only a proxy's settings are used.
 */
MUST_USE bool feed_import(struct arena *a, const char *kind, strv sources, strv env, struct imported *result,
                          struct error *error);
/* Replaces PATH, a file of the state directory that everyone may read. */
MUST_USE bool feed_store(const char *path, const struct imported *imported, struct error *error);

#endif
