/* direct_url.json, which says where a distribution that is not the registry's has come from (PEP 610). */
#ifndef PKGWICKET_MANAGER_PIP_ROOT_DIRECT_URL_H
#define PKGWICKET_MANAGER_PIP_ROOT_DIRECT_URL_H

#include "lib/command/order.h"

/* Its text for PACKAGE, which is pinned. ITEM is what the order has for it. */
const char *pip_direct_url(struct arena *a, const struct package *package, const struct order_item *item);

#endif
