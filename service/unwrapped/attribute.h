/*
 * Decides which connections were one run. A process's connections close when it ends, and those of a parallel one stay
 * open. Where that does not tell them apart, the names on their command lines may; the rest is a guess, and says so.
 */
#ifndef PKGWICKET_SERVICE_UNWRAPPED_ATTRIBUTE_H
#define PKGWICKET_SERVICE_UNWRAPPED_ATTRIBUTE_H

#include "service/unwrapped/record.h"
#include "service/unwrapped/settle.h"

struct finished_run {
    struct outcome outcome;
    uid_t uid;
    bool admitted;
    int watch; /* from process_watch(), if its process has ended; or -1 */
};

/*
 * Takes one run that is due out of the ledger, whose lock it needs. False if there is none. The caller closes the
 * descriptor and frees the notes.
 */
bool attribute_next(struct arena *a, struct settle_scope scope, struct finished_run *run);

#endif
