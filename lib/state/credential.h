/* What a registry is shown to let a request in, and which of several a request gets. */
#ifndef PKGWICKET_LIB_STATE_CREDENTIAL_H
#define PKGWICKET_LIB_STATE_CREDENTIAL_H

#include "lib/base/json.h"

struct credential {
    const char *url; /* as url_base() writes it */
    const char *user, *password, *token;
    bool is_whole_header; /* the token is sent as it is, without "Bearer" */
};

typedef VEC(struct credential) credentialv;

/* The credential in URL's "USER:PASSWORD@". Without that it has no user. */
struct credential credential_in_url(struct arena *a, const char *url);
/* False unless OBJECT has a url, and either a user or a token. The texts are copied. */
MUST_USE bool credential_from_json(struct arena *a, const struct json *object, struct credential *credential);
struct json *credentials_to_json(struct arena *a, credentialv credentials);
/* The one for the longest prefix that URL lies under, or else any for its host; or NULL. Of equals, the last wins. */
const struct credential *credentials_find(credentialv credentials, const char *url);
/* Of X and Y, either of which may be NULL, the one that credentials_find() would take if they came in this order. */
const struct credential *credential_closer(const struct credential *x, const struct credential *y, const char *url);

#endif
