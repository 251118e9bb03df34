/* The connections to the Unix socket. One connection is one run. */
#ifndef PKGWICKET_SERVICE_CONTROL_CONTROL_H
#define PKGWICKET_SERVICE_CONTROL_CONTROL_H

/* Serves a connection until it ends, on a thread of its own. Takes FD. FIXED_PORT is 0 if the service has none. */
void control_accept(int fd, int fixed_port);

#endif
