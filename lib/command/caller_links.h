/* Follows the links in a command with its caller's rights to files, so that root never looks into their directories. */
#ifndef PKGWICKET_LIB_COMMAND_CALLER_LINKS_H
#define PKGWICKET_LIB_COMMAND_CALLER_LINKS_H

#include "lib/command/recognise.h"

#include <sys/types.h>

struct caller_ids {
    uid_t uid;
    gid_t gid;
};

/* CALLER must last as long as the result. */
struct link_reader caller_link_reader(const struct caller_ids *caller);
/* PATH without links, or NULL. */
const char *caller_real_path(struct arena *a, const struct caller_ids *caller, const char *path);

#endif
