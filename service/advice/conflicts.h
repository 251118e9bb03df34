/* What a search has learnt: sets of releases that cannot all be installed together. A release is known by a key. */
#ifndef PKGWICKET_SERVICE_ADVICE_CONFLICTS_H
#define PKGWICKET_SERVICE_ADVICE_CONFLICTS_H

#include "lib/base/table.h"
#include "lib/base/text.h"

struct conflicts {
    struct arena arena; /* the owner frees it */
    struct table by_member;
};

/* MEMBERS are copied. */
void conflicts_add(struct conflicts *conflicts, strv members);
/* The set that KEY would complete, given the keys that PICKED has; or NULL. */
const strv *conflicts_find(const struct conflicts *conflicts, const char *key, const struct table *picked);

#endif
