/* The requests that come over the Unix socket. One connection is one run. */
#ifndef PKGWICKET_SERVICE_CONTROL_CONTROL_H
#define PKGWICKET_SERVICE_CONTROL_CONTROL_H

#include <stdbool.h>

/* PORT is the fixed one, or 0 if the service does not have it. */
void control_init(int port);
/* Serves a connection until it ends, on a thread of its own. Takes FD. */
void control_accept(int fd);

#endif
