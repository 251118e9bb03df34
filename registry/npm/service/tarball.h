/* Reads the members of a tar archive, gzipped or not, that lies in a blob. It holds one member in memory at most. */
#ifndef PKGWICKET_REGISTRY_NPM_SERVICE_TARBALL_H
#define PKGWICKET_REGISTRY_NPM_SERVICE_TARBALL_H

#include "service/base/blob.h"

enum { TARBALL_MAX_GIB = 8 };

struct tarball_visitor {
    /* Is told of every regular file, and says whether its bytes are wanted. */
    bool (*wants)(void *context, const char *name);
    void (*take)(void *context, const char *name, const struct buf *bytes);
    void *context;
    size_t limit; /* a wanted member that is larger is an error */
};

MUST_USE bool tarball_each(const struct blob *archive, const struct tarball_visitor *visitor, struct error *error);

#endif
