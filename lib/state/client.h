/* A conversation with the service, which is started if it is down. docs/architecture.md lists the requests. */
#ifndef PKGWICKET_LIB_STATE_CLIENT_H
#define PKGWICKET_LIB_STATE_CLIENT_H

#include "lib/policy/policy.h"

/* Start one as { .policy = ... }. */
struct client {
    const struct policy *policy;
    bool passive; /* do not start the service */
    int fd;       /* 0 until it is connected */
};

struct json *client_request(struct arena *a, const char *op);
/* The answer, or NULL with an error. ATTACHED is a descriptor to pass, or -1. Waits at most SECONDS. */
const struct json *client_ask(struct arena *a, struct client *client, const struct json *request, int attached,
                              int seconds, struct error *error);
/*
 * Has the service, if it is up, record the runs past the wrappers that have ended; with UNFINISHED, the caller's others
 * too, or for root everyone's.
 */
void client_settle(bool unfinished);
void client_close(struct client *client);

#endif
