/* The program corepack. Its shims have the names of the managers that they start, and count as those. */
#ifndef PKGWICKET_MANAGER_COREPACK_GRAMMAR_FRONTENDS_H
#define PKGWICKET_MANAGER_COREPACK_GRAMMAR_FRONTENDS_H

#include "lib/command/recognise.h"

#define COREPACK_FETCHING_VERBS "install prepare use up pack"
#define COREPACK_LINKING_VERBS "enable disable"

extern const struct frontend corepack_frontend;

/* For `corepack yarn@4 …`, that manager's; or NULL. */
const struct frontend *corepack_inner_frontend(strv args);

#endif
