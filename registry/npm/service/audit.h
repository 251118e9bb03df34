/*
 * npm asks the index nothing for what it has cached and locked. But after an install it sends its whole tree to be
 * audited, and that tells which releases it has.
 */
#ifndef PKGWICKET_REGISTRY_NPM_SERVICE_AUDIT_H
#define PKGWICKET_REGISTRY_NPM_SERVICE_AUDIT_H

#include "service/index/exchange.h"

#define NPM_AUDIT_PATH "/-/npm/v1/security/advisories/bulk"

enum { NPM_AUDIT_MAX_BYTES = 4 << 20 };

/* Notes the releases in BODY, which may be gzipped. One that cannot be read has none. */
void npm_audit_note(struct exchange *x, const struct blob *body);

#endif
