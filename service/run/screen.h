/* Looks inside a package's file for what its entry in the registry does not show. */
#ifndef PKGWICKET_SERVICE_RUN_SCREEN_H
#define PKGWICKET_SERVICE_RUN_SCREEN_H

#include "service/control/judge.h"

/* Holds a wheel's REQUIREMENTS that are not the registry's. PARENT names the wheel. */
struct verdict screen_wheel(struct arena *a, struct run *run, const struct snapshot *snapshot, packagev requirements,
                            const char *parent);
/*
 * Refuses what the tarball bundles, by the policy's lists and the malware feed; for a stage, it also holds the sources
 * that it names. ITEM has its name and version, or its "source", and gets what root needs to know it in a stage.
 */
struct verdict screen_tarball(struct arena *a, struct run *run, const struct snapshot *snapshot,
                              const struct blob *tarball, struct json *item);

/* The same for an attached file, which is approved or was built in this run. */
void screen_file(struct question *q);
/* Applies the policy's lists and the malware feed to each of "packages", which the registry has not served. */
void screen_names(struct question *q);

#endif
