/*
 * The log's files. Root and the service append to log.jsonl under one lock; a full one becomes log.N.jsonl, with N
 * counting up. The folder is the service's, so root trusts nothing that it finds there.
 */
#ifndef PKGWICKET_OS_JOURNAL_H
#define PKGWICKET_OS_JOURNAL_H

#include "core/record.h"

enum { JOURNAL_ROTATE_BYTES = 16 << 20, JOURNAL_KEEP = 16 };

/* Stamps the record, appends it, and sends it to syslog. USER is who asked. */
MUST_USE bool journal_append(const struct policy *policy, const char *user, const struct json *record,
                             struct error *error);
/* Could a record be written now? Sets room aside for it, so that a disk that fills meanwhile does not lose it. */
MUST_USE bool journal_reserve(struct error *error);

struct journal_file {
    const char *path;
    long long number; /* the current file has the one that it will get */
};

typedef VEC(struct journal_file) journal_files;

/* From the oldest to the current one, which need not exist. */
MUST_USE bool journal_list(struct arena *a, journal_files *files, struct error *error);
/* Holds off writers, and so rotation, until the descriptor is closed. -1 on failure. */
int journal_lock(struct error *error);

#endif
