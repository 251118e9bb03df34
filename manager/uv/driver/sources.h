/* The URLs and repositories that a project's manifests name. uv fetches them without the gate. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_SOURCES_H
#define PKGWICKET_MANAGER_UV_DRIVER_SOURCES_H

#include "runner/job/job.h"

/* These two add a hold for each that is not approved. To resolve, uv fetches them all, whatever their markers say. */
bool uv_sources_may_resolve(struct job *job);
bool uv_sources_may_build(struct job *job);
/* The approved repositories among them, with the credentials that they are written with. */
packagev uv_sources_approved(struct job *job);

#endif
