/* What a wheel requires, from its METADATA. */
#ifndef PKGWICKET_REGISTRY_PYPI_SERVICE_WHEEL_H
#define PKGWICKET_REGISTRY_PYPI_SERVICE_WHEEL_H

#include "service/base/fetch.h"

/* A requirement that cannot be read, but that could be a URL's, comes back as one. */
void wheel_read_metadata(struct arena *a, const char *text, packagev *requirements);
/* Reads every METADATA in the archive, as pip's choice among several is not ours to guess. */
MUST_USE bool wheel_read(struct arena *a, const struct blob *wheel, packagev *requirements, struct error *error);
/* As far as a wheel's last bytes tell. Most have their METADATA there. */
void wheel_read_end(struct arena *a, const struct blob *end, packagev *requirements);
/* For a file's entry in an index: from its PEP 658 metadata if it has that, or else from the wheel. */
MUST_USE bool wheel_fetch_requirements(struct arena *a, const struct snapshot *snapshot, const struct json *entry,
                                       packagev *requirements, struct error *error);
const char *wheel_metadata_url(struct arena *a, const char *url);

#endif
