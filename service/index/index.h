/*
 * The filtering index. Under the gate's first path segment, each protocol serves paths of its own, and git is pointed
 * at /git/ECOSYSTEM/ and refused. It is the managers' proxy too, so that what they fetch from elsewhere is seen.
 */
#ifndef PKGWICKET_SERVICE_INDEX_INDEX_H
#define PKGWICKET_SERVICE_INDEX_INDEX_H

#include "service/run/run.h"

/* Serves a connection until it ends, on a thread of its own. RUN is NULL on the fixed port. Takes FD. */
void index_accept(int fd, struct run *run);

#endif
