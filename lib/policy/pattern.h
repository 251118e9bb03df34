/* The policy's lists of names: PCRE2 on the whole normal name, with an exact version after '@' or without. */
#ifndef PKGWICKET_LIB_POLICY_PATTERN_H
#define PKGWICKET_LIB_POLICY_PATTERN_H

#include "lib/base/table.h"
#include "lib/policy/ecosystem.h"

/* Plain names are looked up in a table, so that a long list of them costs no more than a short one. */
struct patterns {
    struct table plain;
    VEC(struct pattern *) expressions;
    size_t n;
};

MUST_USE bool patterns_add(struct arena *a, struct patterns *list, const struct ecosystem *ecosystem, const char *entry,
                           struct error *error);

/* Stands for "whichever version": entries that have one match too. */
extern const char PATTERN_ANY_VERSION[];
/* With a NULL version, only entries without one match. ON_FAULT is the answer if PCRE2 gives up. */
bool patterns_match(const struct patterns *list, const char *name, const char *version, bool on_fault);
/* An entry that matches this one release. */
const char *pattern_exact(struct arena *a, const char *name, const char *version);

#endif
