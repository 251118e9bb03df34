/*
 * The files that a build user has left in a directory. Root lists them once, and afterwards opens only the inodes
 * that it has listed. What it has read to judge a file is also what it installs.
 */
#ifndef PKGWICKET_RUNNER_ROOT_STAGED_H
#define PKGWICKET_RUNNER_ROOT_STAGED_H

#include "lib/base/table.h"
#include "lib/base/text.h"

#include <sys/stat.h>

enum { STAGED_MAX_FILES = 1000000, STAGED_MAX_GIB = 64, STAGED_MAX_TEXT = 64 << 20 };

struct staged {
    const char *path; /* within the tree */
    struct stat st;
    const char *target; /* of a symbolic link */
    struct buf content; /* once it has been read or replaced; its data is NULL before */
};

struct staged_tree {
    struct arena *arena;
    const char *root;
    uid_t owners[2];              /* the build users whose files root may read */
    VEC(struct staged *) entries; /* a directory comes before what it holds */
    struct table by_path;
};

/* TREE has its arena, root and owners. Any earlier list is forgotten. */
MUST_USE bool staged_scan(struct staged_tree *tree, struct error *error);
struct staged *staged_find(const struct staged_tree *tree, const char *path);
/* Why root takes no such file from anyone, as a clause; or NULL. */
const char *staged_fault(const struct staged_tree *tree, const struct staged *entry);

/* A descriptor of the very inode that was listed, or -1. */
int staged_open(const struct staged_tree *tree, const struct staged *entry, int flags, struct error *error);
/* Fills in the entry's content, unless that has been done. */
MUST_USE bool staged_read(const struct staged_tree *tree, struct staged *entry, struct error *error);
void staged_set_content(struct arena *a, struct staged *entry, const char *text);
/* Writes the file's bytes to the descriptor TO. */
MUST_USE bool staged_copy(const struct staged_tree *tree, const struct staged *entry, int to, struct error *error);
/* The SHA-256 of the file, or NULL. */
const char *staged_digest(const struct staged_tree *tree, const struct staged *entry);
MUST_USE bool staged_chown(const struct staged_tree *tree, struct staged *entry, uid_t uid, gid_t gid,
                           struct error *error);

#endif
