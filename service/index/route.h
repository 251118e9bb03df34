/* Finds who answers a request to the index. */
#ifndef PKGWICKET_SERVICE_INDEX_ROUTE_H
#define PKGWICKET_SERVICE_INDEX_ROUTE_H

#include "service/index/exchange.h"

void route_serve(struct exchange *x);
/* TARGET without its query. */
const char *route_path(struct arena *a, const char *target);

#endif
