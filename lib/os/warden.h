/*
 * Runs a program as a build user, in a sandbox, under a small process that stays outside. That warden makes the
 * program's sockets, and ends everything that the program has started before it exits itself. It does so too when it is
 * told to stop, and when its parent dies.
 */
#ifndef PKGWICKET_LIB_OS_WARDEN_H
#define PKGWICKET_LIB_OS_WARDEN_H

#include "lib/os/sandbox.h"
#include "lib/os/spawn.h"

/*
 * The warden's id, or -1. Its exit status is the program's. SPAWN's user must be a build user: see lib/os/builder.h.
 * DEADLINE is on clock_ms(); 0 for none.
 */
pid_t warden_start(const struct spawn *spawn, const struct sandbox *sandbox, long long deadline, struct error *error);

#endif
