/* Paths as strings. Nothing here looks at the file system. */
#ifndef PKGWICKET_LIB_BASE_PATH_H
#define PKGWICKET_LIB_BASE_PATH_H

#include "lib/base/arena.h"

/* What follows the last slash, which may be nothing. */
const char *text_basename(const char *path);
/* What precedes the last slash: "/" at the root, and "." if there is no slash. */
const char *text_dirname(struct arena *a, const char *path);
/* PATH as seen from DIRECTORY. */
const char *text_path(struct arena *a, const char *directory, const char *path);
/* Is PATH the DIRECTORY, or under it? Neither has "." or "..". False if either is NULL. */
bool text_path_within(const char *path, const char *directory);

#endif
