/*
 * The log's files. Root and the service append to log.jsonl under one lock; a full one becomes log.N.jsonl, with N
 * counting up. The directory is the service's, so root trusts nothing that it finds there. Quotas keep any one user
 * from filling the files, and so from rotating earlier records away.
 */
#ifndef PKGWICKET_LIB_STATE_LOG_FILE_H
#define PKGWICKET_LIB_STATE_LOG_FILE_H

#include "lib/policy/record.h"
#include "lib/state/quota.h"

#include <sys/types.h>

#define LOG_PROBE_OPTION "--pkgwicket-doctor"

enum { LOG_ROTATE_BYTES = 16 << 20, LOG_KEEP = 16 };

/*
 * Stamps the record, appends it, and sends it to syslog. USER is who asked. As their quota runs out the record is
 * shortened, and then only counted, which is no failure; an install's is always written. This is for a record of the
 * process's own making: what it says of itself chooses the quota.
 */
MUST_USE bool log_append(const struct policy *policy, const char *user, const struct json *record, struct error *error);
/* The same for a record that a client of the service sent. OPENED: log_admit() has let its run begin. */
MUST_USE bool log_append_sent(const struct policy *policy, const char *user, const struct json *record, uid_t sender,
                              bool opened, struct error *error);
/* May SENDER begin an install for USER? Only with room in the quota, and after log_reserve(). */
MUST_USE bool log_admit(const char *user, uid_t sender, struct error *error);
/* Could a record be written now? Sets room aside for it, so that a disk that fills meanwhile does not lose it. */
MUST_USE bool log_reserve(struct error *error);

struct log_file {
    const char *path;
    long long number; /* the current file has the one that it will get */
};

typedef VEC(struct log_file) log_files;

/* From the oldest to the current one, which need not exist. */
MUST_USE bool log_list(struct arena *a, log_files *files, struct error *error);
/* Holds off writers, and so rotation, until the descriptor is closed. -1 on failure. */
int log_lock(struct error *error);

#endif
