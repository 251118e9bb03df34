/* What `pkgwicket setup` does for a bundle: what a package would have installed, and the doors for one user. */
#ifndef PKGWICKET_CLI_SETUP_DOOR_BUNDLE_H
#define PKGWICKET_CLI_SETUP_DOOR_BUNDLE_H

#include "lib/policy/policy.h"

/* Puts the default policy in place, and the program on root's PATH. Does nothing for an installed program. */
MUST_USE bool door_bundle_prepare(struct arena *a, struct error *error);

/* Without root, the user's own files stand in for the system-wide ones. */
MUST_USE bool door_private_open(struct arena *a, const struct policy *policy, struct error *error);
MUST_USE bool door_private_close(struct arena *a, struct error *error);
void door_private_tell(struct arena *a, const struct policy *policy);
/* The file of uv's that names the index. */
const char *door_uv_conf(struct arena *a);

#endif
