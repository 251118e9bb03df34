/* Passes bytes between a client and a server, through the image's own proxy if it has one. */
#ifndef PKGWICKET_SERVICE_INDEX_TUNNEL_H
#define PKGWICKET_SERVICE_INDEX_TUNNEL_H

#include "service/index/exchange.h"

/* Answers a CONNECT to a "host:port" that has been allowed. It returns when either end is done. */
void tunnel_serve(struct exchange *x, const char *authority);

#endif
