/* What the gate reads in the entry of one file. An entry has PEP 691's form, however the registry gave it. */
#ifndef PKGWICKET_REGISTRY_PYPI_SERVICE_ENTRY_H
#define PKGWICKET_REGISTRY_PYPI_SERVICE_ENTRY_H

#include "service/protocol.h"

const char *pypi_entry_url(const struct json *entry);
const char *pypi_entry_sha256(const struct json *entry);
/* HASH is a SHA-256 in lower case, or a file's URL where the lockfile has no digest for it. */
enum hash_match pypi_entry_compare_hash(struct arena *a, const struct json *entry, const char *hash);

#endif
