/*
 * Runs a program in a sandbox, under a small process that stays outside. That warden answers the calls that the kernel
 * cannot decide alone, and ends everything that the program has started before it exits itself. It does so too when it
 * is told to stop, and when its parent dies.
 */
#ifndef PKGWICKET_LIB_OS_WARDEN_H
#define PKGWICKET_LIB_OS_WARDEN_H

#include "lib/os/sandbox.h"
#include "lib/os/spawn.h"

/* For a sandbox that tells its writes. */
struct warden_watch {
    const char *directory; /* without links; NULL for none */
    /*
     * Runs in the warden, before the program first changes anything there; a hostile one can avoid that, but not if it
     * makes or moves a link. If this fails, so does the change.
     */
    bool (*before_change)(void *context);
    void *context;
};

struct warden_task {
    const struct sandbox *sandbox;
    long long deadline; /* on clock_ms(); 0 for none */
    struct warden_watch watch;
};

/*
 * The warden's id, or -1. Its exit status is the program's. SPAWN's user must be a build user (see lib/os/builder.h),
 * or NULL for a sandbox that shares the user.
 */
pid_t warden_start(const struct spawn *spawn, struct warden_task task, struct error *error);

#endif
