/*
 * Changes the machine's files, wholly or not at all.
 *
 * Root first writes a list of the changes into its work directory, and copies every new file to a temporary name
 * beside its place. Renaming the list is the moment of decision. Before it, whoever finds the list removes the copies;
 * after it, whoever finds it removes the old files and moves the copies into place. That takes no room on the disk, can
 * be done any number of times, and moves no old directory, which an overlay file system would refuse.
 *
 * Every directory on the way must be root's alone, and no link is followed.
 */
#ifndef PKGWICKET_RUNNER_ROOT_COMMIT_H
#define PKGWICKET_RUNNER_ROOT_COMMIT_H

#include "runner/root/staged.h"

struct placement {
    const char *path;
    const struct staged *entry;
};

/* Start one as { .arena = a, .tree = ... }. All paths are absolute and normal. */
struct commit {
    struct arena *arena;
    const struct staged_tree *tree; /* NULL if nothing is placed */
    VEC(struct placement) placements;
    strv old_files;
    strv old_trees;       /* directories that go with all that they hold */
    strv old_directories; /* that go if they end up empty */
};

/* One commit at a time, from looking at the destination to the end. Settles any that was cut short. -1 on failure. */
int commit_lock(struct error *error);
/* Needs that lock. */
MUST_USE bool commit_run(const struct commit *commit, const char *work_directory, struct error *error);

#endif
