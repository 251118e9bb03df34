/*
 * The managers' proxy. A dependency that names a URL never touches the index, but it does come here. Nothing inside a
 * tunnel is read, so a stage gets none, except for git to a repository that is approved.
 */
#ifndef PKGWICKET_SERVICE_INDEX_PROXY_H
#define PKGWICKET_SERVICE_INDEX_PROXY_H

#include "service/index/exchange.h"

/* CONNECT, and requests for other hosts. */
void proxy_serve(struct exchange *x);
/* The URLs (SUBJECT_URL) or repositories (SUBJECT_GIT) that are approved, and that this run's manager may fetch. */
foreignv proxy_approved(struct exchange *x, const struct protocol *protocol, enum subject_kind kind);
/* The one of them that URL is, or NULL. */
const struct foreign *proxy_find_approved(struct exchange *x, const struct protocol *protocol, const char *url);
/* Holds a URL that is none of them, unless the client is exempt. */
void proxy_serve_unapproved(struct exchange *x, const struct protocol *protocol, const char *url);
/* Sends one of those URLs' bytes if they are still what was approved. URL may have secrets that SOURCE leaves out. */
void proxy_serve_approved(struct exchange *x, const struct protocol *protocol, const struct foreign *source,
                          const char *url);

#endif
