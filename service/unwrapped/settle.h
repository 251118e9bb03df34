/* Writes the records of runs that were started past the wrappers, when they end. */
#ifndef PKGWICKET_SERVICE_UNWRAPPED_SETTLE_H
#define PKGWICKET_SERVICE_UNWRAPPED_SETTLE_H

#include "lib/base/arena.h"

#include <sys/types.h>

/* Whose runs are recorded even though they have not ended. What such a run does afterwards is another record. */
struct settle_scope {
    enum { SETTLE_ENDED, SETTLE_USER, SETTLE_ALL } reach;
    uid_t uid; /* for SETTLE_USER */
};

/* Starts the thread that waits for runs to end. */
MUST_USE bool settle_start(void);
/* Tells that thread that a connection has come or gone. */
void settle_wake(void);
/* When this returns, every run that had ended is in the log. */
void settle(struct settle_scope scope);

#endif
