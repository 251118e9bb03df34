/*
 * Files that only root can have written. A path is trusted if every directory and link on the way to it, and the file
 * itself, belong to root and can be changed by nobody else. What was found so cannot change before it is used.
 */
#ifndef PKGWICKET_LIB_OS_TRUSTED_H
#define PKGWICKET_LIB_OS_TRUSTED_H

#include "lib/base/text.h"

#include <sys/stat.h>

/* PATH without links, or NULL. errno is then ENOENT only if it is missing from a trusted directory. */
const char *trusted_path(struct arena *a, const char *path, struct error *error);
/* The check on the file itself, by its status. It says nothing of the way to it. */
MUST_USE bool trusted_inode(const char *path, const struct stat *st, struct error *error);
/* A descriptor of a trusted regular file, or -1 with errno as above. */
int trusted_open(const char *path, struct error *error);
/* A trusted text file, decoded. *TEXT is NULL if there is no such file, which is no error. */
MUST_USE bool trusted_read(struct arena *a, const char *path, size_t limit, const char **text, struct error *error);

#endif
