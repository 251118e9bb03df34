/* What `pkgwicket setup` does for a bundle that a package's installation would have done. */
#ifndef PKGWICKET_CLI_SETUP_BUNDLE_SETUP_H
#define PKGWICKET_CLI_SETUP_BUNDLE_SETUP_H

#include "lib/base/text.h"

/* Puts the default policy in place, and the program on root's PATH. Does nothing for an installed program. */
MUST_USE bool bundle_setup_prepare(struct arena *a, struct error *error);

#endif
