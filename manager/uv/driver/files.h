/* The caller's files that uv writes, and that the gate then corrects. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_FILES_H
#define PKGWICKET_MANAGER_UV_DRIVER_FILES_H

#include "runner/job/job.h"

#include <sys/stat.h>

/* A file as it was at one moment. */
struct uv_snapshot {
    const char *path;
    const char *bytes; /* NULL if there was none */
    struct timespec modified;
};

typedef VEC(struct uv_snapshot) uv_snapshotv;

struct uv_snapshot uv_file_snapshot(struct arena *a, const char *path);
/* Replaces the content of a regular file that exists. */
MUST_USE bool uv_file_rewrite(struct arena *a, const char *path, const char *bytes, struct error *error);
/* Gives the file these BYTES, and the snapshot's time if they are the snapshot's; with NULL, removes it. */
void uv_file_settle(struct job *job, const struct uv_snapshot *snapshot, const char *bytes);
/* Takes the gate's URLs out of the file, which was once as in the snapshot. */
void uv_file_clean(struct job *job, const struct uv_snapshot *snapshot);

#endif
