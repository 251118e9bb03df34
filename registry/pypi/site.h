/* A directory that Python's managers install into, such as site-packages. */
#ifndef PKGWICKET_REGISTRY_PYPI_SITE_H
#define PKGWICKET_REGISTRY_PYPI_SITE_H

#include "lib/state/inventory.h"

/* The pattern for those of a Python or a virtual environment, within its prefix. */
#define PYPI_SITES "lib*/p*y*/*-packages"

struct distribution {
    const char *name;
    const char *version;
    const char *info; /* its .dist-info or .egg-info */
};

/* False if the last part of INFO is not such a name. */
MUST_USE bool distribution_named(struct arena *a, const char *info, struct distribution *distribution);

extern const struct inventory_reader pypi_site_reader;

#endif
