/* The holds that wait for a person: one small file each, named by its id. */
#ifndef PKGWICKET_SERVICE_PENDING_H
#define PKGWICKET_SERVICE_PENDING_H

#include "service/snapshot.h"

enum { PENDING_VERSION = 1, PENDING_MAX = 2000 };

/* Files a hold. Returns it with its final id, or the refusal if it was rejected. Other verdicts come back as they are.
 */
struct verdict pending_add(struct arena *a, const struct snapshot *snapshot, struct verdict hold, const char *user,
                           const struct json *typed);
/* Oldest first. What has been decided, or has cleared by itself, is left out unless ALL is set. */
struct json *pending_list(struct arena *a, const struct snapshot *snapshot, bool all);

#endif
