/* Python's environment markers (PEP 508), such as: python_version < "3.11" and os_name != "nt". */
#ifndef PKGWICKET_REGISTRY_PYPI_MARKER_H
#define PKGWICKET_REGISTRY_PYPI_MARKER_H

#include "lib/base/text.h"

/* TEXT written anew from its parts, or NULL if it is no marker. pip takes nothing in the result for an option. */
const char *marker_normal(struct arena *a, const char *text);

#endif
