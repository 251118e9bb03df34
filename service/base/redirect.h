/* Which redirects are followed. A registry must not be able to send the service to what only this machine can reach. */
#ifndef PKGWICKET_SERVICE_BASE_REDIRECT_H
#define PKGWICKET_SERVICE_BASE_REDIRECT_H

#include "lib/base/text.h"

/* The kinds of address, as bits of a set. */
enum {
    ADDRESS_PUBLIC = 1,
    ADDRESS_PRIVATE = 2,
    ADDRESS_LOOPBACK = 4,
    ADDRESS_LINK_LOCAL = 8,
    ADDRESS_ANY = ADDRESS_PUBLIC | ADDRESS_PRIVATE | ADDRESS_LOOPBACK | ADDRESS_LINK_LOCAL,
};

/* HOST is an IPv4 or IPv6 address, or a URL's host. A name is public, as far as can be told without looking it up. */
unsigned address_kind(const char *host);

struct redirect {
    const char *from, *to;
    unsigned from_kind; /* of the address that has answered */
    bool of_document;   /* a listing, which says what a registry has, and not a file */
    bool configured;    /* the operator has named TO's host as a registry's */
};

/* The kinds of address at which TO may be asked, or 0 if it may not be followed. */
unsigned redirect_reach(const struct redirect *redirect);

#endif
