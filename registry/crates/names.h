/* Rust's crates as an ecosystem. A name's normal form is in lower case, with '-' for '_'. */
#ifndef PKGWICKET_REGISTRY_CRATES_NAMES_H
#define PKGWICKET_REGISTRY_CRATES_NAMES_H

#include "lib/policy/verdict.h"

/*
 * The gate's index has these paths, after its first segment: CRATES_INDEX_PATH EPOCH/REGISTRY/ and then those of a
 * sparse index. REGISTRY is the URL-encoded URL of the real one. EPOCH means nothing to the service: cargo keeps a
 * cache for each URL, so a new epoch starts a new cache.
 */
#define CRATES_INDEX_PATH "/cargo/"

extern const struct ecosystem crates_ecosystem;

#endif
