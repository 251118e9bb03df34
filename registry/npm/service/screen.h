/* Looks inside a tarball for what its entry in the registry does not show. */
#ifndef PKGWICKET_REGISTRY_NPM_SERVICE_SCREEN_H
#define PKGWICKET_REGISTRY_NPM_SERVICE_SCREEN_H

#include "service/index/exchange.h"
#include "service/run/question.h"

/*
 * Refuses what the tarball bundles, by the policy's lists and the malware feed; for a stage, it also holds the sources
 * that it names. ITEM has its name and version, or its "source", and gets what root needs to know it in a stage.
 */
struct verdict npm_screen_tarball(struct arena *a, struct run *run, const struct snapshot *snapshot,
                                  const struct blob *tarball, struct json *item);

/* The same for a tarball that is not the registry's. One that passes is noted as fetched. */
struct verdict npm_screen_attached(struct question *q, const struct blob *tarball);
struct verdict npm_screen_approved(struct exchange *x, const struct foreign *source, const struct blob *tarball);

#endif
