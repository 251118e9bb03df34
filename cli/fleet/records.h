/* Reads a log, which may come from an untrusted guest, one record at a time and in little memory. */
#ifndef PKGWICKET_CLI_FLEET_RECORDS_H
#define PKGWICKET_CLI_FLEET_RECORDS_H

#include "lib/base/json.h"

struct records {
    const char *fields; /* the space-separated members that are wanted; NULL for all */
    void (*visit)(void *context, const struct json *record);
    void *context;
    size_t skipped; /* lines that were no record */
};

/* PATH "-" is standard input. */
MUST_USE bool records_read(struct records *records, const char *path, struct error *error);
/* A text member of OBJECT as a table shows it: "-" if there is none. */
const char *records_shown(const struct json *object, const char *key);

#endif
