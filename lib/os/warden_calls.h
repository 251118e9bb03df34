/* How the warden answers the system calls that a sandboxed program's filter sends to it. */
#ifndef PKGWICKET_LIB_OS_WARDEN_CALLS_H
#define PKGWICKET_LIB_OS_WARDEN_CALLS_H

#include "lib/os/warden.h"

struct warden_calls {
    int listener;
    pid_t group; /* the program's id. If the sandbox shares the user, all of its processes are in that group */
    const struct sandbox *sandbox;
    strv writable;             /* the sandbox's, as they were without links before the program started */
    struct warden_watch watch; /* zeroed once it has been told */
};

/* Answers the one that is waiting. */
void warden_answer(struct warden_calls *calls);

#endif
