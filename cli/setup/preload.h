/* Puts the library of lib/state/preload_protocol.h into /etc/ld.so.preload, and takes it out again. */
#ifndef PKGWICKET_CLI_SETUP_PRELOAD_H
#define PKGWICKET_CLI_SETUP_PRELOAD_H

#include "cli/setup/kit/doctor.h"

#define PRELOAD_LIST "/etc/ld.so.preload"

bool preload_is_on(struct arena *a);
/* Why it cannot be had here, to follow "as"; or NULL. */
const char *preload_obstacle(struct arena *a);
/* Also brings the copy of the library up to date. With an obstacle, it is turned off. */
MUST_USE bool preload_turn_on(struct arena *a, struct error *error);
MUST_USE bool preload_turn_off(struct error *error);
void preload_check(struct doctor *d);

#endif
