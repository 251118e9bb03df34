/*
 * The index for npm. Under the gate's first path segment it serves:
 *
 *   /npm/NAME, /npm/.../FILE     documents without the releases that do not pass, and the tarballs of those that do
 *   /tarball/URL                 any tarball that npm wants: a release's, an approved URL's, or a hold
 *   /scope/SCOPE/URL/...         a scope whose registry is foreign is pointed here, and refused
 */
#ifndef PKGWICKET_REGISTRY_NPM_SERVICE_INDEX_H
#define PKGWICKET_REGISTRY_NPM_SERVICE_INDEX_H

#include "registry/npm/paths.h"
#include "service/index/exchange.h"

bool npm_index_serve(struct exchange *x, const char *target);
/* The same for what follows /npm. npm sends a lockfile's tarballs so, as it replaces only their host. */
void npm_index_serve_bare(struct exchange *x, const char *target);

/* document.c. The view's project must be listed. */
void npm_document_serve(struct exchange *x, const struct view *view);
/* download.c. URL is where npm would have fetched it. */
void npm_download_serve(struct exchange *x, const char *url);

#endif
