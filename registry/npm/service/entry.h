/* One release's entry in a document, with the URLs that the asking manager needs. */
#ifndef PKGWICKET_REGISTRY_NPM_SERVICE_ENTRY_H
#define PKGWICKET_REGISTRY_NPM_SERVICE_ENTRY_H

#include "service/index/exchange.h"

/* TEXT is the registry's entry. NULL if that is NULL or cannot be read. */
const char *npm_entry_for(struct arena *a, struct exchange *x, const struct project *project, const char *version,
                          const char *text);
/* Answers a request for what such an entry has in the place of a dependency on SOURCE. */
void npm_entry_serve_foreign(struct exchange *x, const char *source);

#endif
