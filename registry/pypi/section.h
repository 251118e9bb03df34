/* The policy's section "pip". */
#ifndef PKGWICKET_REGISTRY_PYPI_SECTION_H
#define PKGWICKET_REGISTRY_PYPI_SECTION_H

#include "lib/policy/key.h"

extern const struct section_schema pypi_schema;

#endif
