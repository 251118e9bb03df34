/* The service's answer to a request that has been stopped: what else is in its way, and what would work instead. */
#ifndef PKGWICKET_SERVICE_ADVICE_ADVISE_H
#define PKGWICKET_SERVICE_ADVICE_ADVISE_H

#include "service/run/question.h"

/*
 * The request has the "demands" of the command and its files, the "locked" releases and the "stopped" ones. If the
 * answer is "solved", its "changes" are those demands that must name another version, and "moved" has the rest of what
 * would change in the lockfile. "steering" has dependencies that must be asked for by version. Its "stops" are all that
 * stands in the way of the request as it is, and "askers" says what needs them. Unless it is "complete", some
 * dependencies were not looked at.
 */
void advise(struct question *q);

#endif
