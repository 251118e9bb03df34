/* Whether an environment marker (PEP 508) holds, as far as that can be told without starting Python. */
#ifndef PKGWICKET_REGISTRY_PYPI_MARKER_VALUE_H
#define PKGWICKET_REGISTRY_PYPI_MARKER_VALUE_H

#include "lib/base/text.h"

enum truth { TRUTH_UNKNOWN, TRUTH_TRUE, TRUTH_FALSE };

/* KNOWN has NAME=VALUE for the variables that are known. A malformed marker is unknown. */
enum truth marker_value(const char *marker, strv known);

#endif
