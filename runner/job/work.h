/*
 * The directory in which root works for one install. The runner holds a lock on it for as long as it lives, so one
 * that is not locked has been abandoned, and runner/recover.h deals with it.
 */
#ifndef PKGWICKET_RUNNER_JOB_WORK_H
#define PKGWICKET_RUNNER_JOB_WORK_H

#include "lib/base/text.h"

/* The record to write if the runner dies, from the moment that it may change the machine. */
#define WORK_RECORD "record"

/* The list of a commit's changes, whose name says how far that has come: see runner/root/commit.h. */
#define WORK_PROPOSED "changes.proposed"
#define WORK_DECIDED "changes.decided"
#define WORK_DONE "changes.done"

struct work {
    const char *directory;
    int lock; /* 0 for none */
};

MUST_USE bool work_open(struct arena *a, struct work *work, struct error *error);
void work_close(struct work *work);
/* Every work directory, whether it is in use or not. */
strv work_list(struct arena *a);
/* A descriptor that holds the directory's lock, or -1. */
int work_lock(const char *directory, bool wait);

bool work_is_unsettled(const char *directory);
bool work_is_done(const char *directory);

#endif
