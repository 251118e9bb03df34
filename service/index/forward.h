/* Passes a request that installs nothing on to a registry, and its answer back. A redirect would lose the login. */
#ifndef PKGWICKET_SERVICE_INDEX_FORWARD_H
#define PKGWICKET_SERVICE_INDEX_FORWARD_H

#include "service/index/exchange.h"

struct forward {
    const char *url;
    const char *headers;            /* those that go along, in both directions; for text_among() */
    const struct credential *login; /* what the gate adds, or NULL */
    void (*read_body)(struct exchange *x, const struct blob *body); /* is shown the request's; or NULL */
};

void forward_serve(struct exchange *x, struct forward how);

#endif
