/* How the warden answers the system calls that a sandboxed program's filter sends to it. */
#ifndef PKGWICKET_LIB_OS_WARDEN_CALLS_H
#define PKGWICKET_LIB_OS_WARDEN_CALLS_H

#include "lib/os/warden.h"

struct warden_calls {
    int listener;
    pid_t group; /* of every process in a sandbox that shares the user */
    const struct sandbox *sandbox;
    struct warden_watch watch; /* zeroed once it has been told */
};

/* Answers the one that is waiting. */
void warden_answer(struct warden_calls *calls);

#endif
