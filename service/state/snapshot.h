/* Everything that root has laid down, as the service last read it. It is read again as soon as a file changes. */
#ifndef PKGWICKET_SERVICE_STATE_SNAPSHOT_H
#define PKGWICKET_SERVICE_STATE_SNAPSHOT_H

#include "lib/state/network.h"
#include "lib/state/rules.h"
#include "lib/threat/advisory.h"
#include "lib/threat/lookalike.h"

#include <stdatomic.h>

struct snapshot {
    struct arena arena;
    atomic_int holders;
    unsigned long generation;
    const char *stamp;
    struct rules rules;
    struct network network;
    const char *ca_bundle; /* NULL for the system's */
    struct advisories feed;
    struct popular popular[ECOSYSTEM_MAX_COUNT]; /* through snapshot_popular() */
    bool popular_read[ECOSYSTEM_MAX_COUNT];
};

#define AUTO_SNAPSHOT(name) __attribute__((cleanup(snapshot_release))) struct snapshot *name = snapshot_get()
struct snapshot *snapshot_get(void);
void snapshot_release(struct snapshot **snapshot);
const struct popular *snapshot_popular(struct snapshot *snapshot, const struct ecosystem *ecosystem);

#endif
