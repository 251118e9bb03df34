/* Carries what a manager writes to the caller, and keeps the end of it. */
#ifndef PKGWICKET_RUNNER_JOB_RELAY_H
#define PKGWICKET_RUNNER_JOB_RELAY_H

#include "lib/base/text.h"

struct relay {
    int from;         /* -1 while it is closed */
    int to;           /* -1 to show nothing */
    struct buf *kept; /* NULL to keep nothing */
};

/*
 * Returns the descriptor for the manager, or -1. With AS_TERMINAL, and if the caller's standard error is one, that is
 * a terminal too, so the manager keeps its colours and progress bars.
 */
int relay_open(struct relay *relay, bool as_terminal);
/* Carries one chunk. False if there was none. */
bool relay_pump(struct relay *relay);
/* Carries what is left, and closes it. */
void relay_close(struct relay *relay);

#endif
