/* RECORD, the list of a Python distribution's files: rows of a path, a hash and a size. */
#ifndef PKGWICKET_MANAGER_PIP_ROOT_RECORD_H
#define PKGWICKET_MANAGER_PIP_ROOT_RECORD_H

#include "lib/base/text.h"

struct record_row {
    const char *path;
    const char *hash, *size; /* "" where there is none, or it is malformed */
};

typedef VEC(struct record_row) record_rows;

record_rows pip_record_parse(struct arena *a, const char *text);
/* The rows' paths are absolute, and are written as seen from SITE. */
const char *pip_record_render(struct arena *a, record_rows rows, const char *site);
/* A hexadecimal SHA-256, as RECORD writes it. */
const char *pip_record_hash(struct arena *a, const char *digest);
/* Would Python read PATH back from a RECORD as one path? */
bool pip_record_can_hold(const char *path);

#endif
