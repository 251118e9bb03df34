/* The holds that only Python's packages get. */
#ifndef PKGWICKET_REGISTRY_PYPI_HOLDS_H
#define PKGWICKET_REGISTRY_PYPI_HOLDS_H

#include "lib/policy/verdict.h"

/* WHY continues the package's name. Without a VERSION, there is nothing to approve. */
struct verdict pypi_build_hold(struct arena *a, const char *name, const char *version, const char *why);

#endif
