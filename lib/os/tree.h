/* Removes a directory tree that someone else may have built, or may still be changing. */
#ifndef PKGWICKET_LIB_OS_TREE_H
#define PKGWICKET_LIB_OS_TREE_H

#include <stdbool.h>

/* Follows no link, and enters no other file system. PATH may be a file, missing or NULL. True if nothing is left. */
bool tree_remove(const char *path);

#endif
