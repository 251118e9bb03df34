/* Keeps a proxy away from the gate, which listens on loopback. */
#ifndef PKGWICKET_LIB_BASE_NO_PROXY_H
#define PKGWICKET_LIB_BASE_NO_PROXY_H

#include "lib/base/text.h"

/* LIST, a value of no_proxy or NULL, with loopback in it. */
const char *no_proxy_with_loopback(struct arena *a, const char *list);
/* If FROM names a proxy, gives TO both spellings of its no_proxy, with loopback in them. They may be the same. */
void no_proxy_add_loopback(struct arena *a, strv from, strv *to);

#endif
