/*
 * The cache of trusted code. Some scripts download a browser or a binary into ~/.cache, where their program later looks
 * for it. Others keep tokens and code there, so the script gets a cache of its own, with links to the entries that are
 * called after its package. What it adds is then moved over, and replaces nothing.
 */
#ifndef PKGWICKET_RUNNER_JOB_CONFINE_CACHE_H
#define PKGWICKET_RUNNER_JOB_CONFINE_CACHE_H

#include "runner/job/confine/confine.h"

struct confine_cache {
    const char *callers, *own; /* NULL if the caller has none */
};

/* Makes it the .cache of HOME, the private one, and writable in SANDBOX. */
struct confine_cache confine_cache_open(struct arena *a, const struct confined *confined, const char *home,
                                        struct sandbox *sandbox);
void confine_cache_close(const struct confine_cache *cache, bool keep);

/* Is an entry of ~/.cache with this name a manager's or an interpreter's? Those install and run what is there. */
bool confine_cache_is_tools(const char *entry);

#endif
