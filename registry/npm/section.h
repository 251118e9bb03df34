/* The policy's section "npm". */
#ifndef PKGWICKET_REGISTRY_NPM_SECTION_H
#define PKGWICKET_REGISTRY_NPM_SECTION_H

#include "lib/policy/key.h"

extern const struct section_schema npm_schema;

#endif
