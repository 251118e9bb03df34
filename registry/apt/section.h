/* The policy's section "apt". */
#ifndef PKGWICKET_REGISTRY_APT_SECTION_H
#define PKGWICKET_REGISTRY_APT_SECTION_H

#include "lib/policy/key.h"

extern const struct section_schema apt_schema;

#endif
