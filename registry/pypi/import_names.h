/* The packages that are imported under another name than their own. */
#ifndef PKGWICKET_REGISTRY_PYPI_IMPORT_NAMES_H
#define PKGWICKET_REGISTRY_PYPI_IMPORT_NAMES_H

#include "lib/policy/ecosystem.h"

extern const struct import_name pypi_import_names[];

#endif
