/*
 * How much of the log a user may fill. Each user has a quota for each kind of record, which refills at a steady rate.
 * Its state is a small file beside the log. docs/log.md has the figures.
 */
#ifndef PKGWICKET_LIB_STATE_QUOTA_H
#define PKGWICKET_LIB_STATE_QUOTA_H

#include "lib/base/text.h"

#include <time.h>

/* They are kept apart so that what is cheap to ask for, or to make up, cannot use the room of what is not. */
enum quota_kind {
    QUOTA_OTHER,        /* nothing ran, or no run was opened for it */
    QUOTA_OWN_INSTALL,  /* a manager ran with the user's own rights, by the user's own word */
    QUOTA_ROOT_INSTALL, /* root ran a manager, by root's word */
    QUOTA_DECISION,
};

struct quota {
    enum quota_kind kind;
    long long used;     /* bytes; it can pass the limit, and then takes longer to refill */
    long long dropped;  /* records, since the last that was written */
    long long reported; /* how many of those a notice has counted */
    time_t time;        /* up to which USED has been refilled */
};

enum quota_level { QUOTA_USED_UP, QUOTA_LOW, QUOTA_AMPLE };

/* The name of its file in the log's directory. */
const char *quota_file_name(struct arena *a, const char *user, enum quota_kind kind);
/* The state at NOW. An empty or damaged file is an unused quota. */
MUST_USE bool quota_read(int fd, enum quota_kind kind, time_t now, struct quota *quota, struct error *error);
/* In place and at a fixed size, so that only the first write needs room on the disk. */
MUST_USE bool quota_write(int fd, const struct quota *quota, struct error *error);
enum quota_level quota_level(const struct quota *quota);
/* Is there room for what is only good to have? */
bool quota_has_plenty(const struct quota *quota);
/* How long it takes until a quota that is used up has room again. */
time_t quota_wait(const struct quota *quota);
/* Such as "installs as root". */
const char *quota_words(enum quota_kind kind);

#endif
