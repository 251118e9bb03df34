/*
 * The credentials that a caller has brought for their own run. They are kept in memory for as long as the run, and go
 * to their own host alone. What is fetched with them stays out of the shared cache, and the run's index answers no
 * other user. Root's installs have none.
 */
#ifndef PKGWICKET_SERVICE_RUN_LOGINS_H
#define PKGWICKET_SERVICE_RUN_LOGINS_H

#include "lib/state/credential.h"

enum { LOGINS_MAX = 200, LOGIN_MAX_BYTES = 32 << 10 };

/* Reads the "logins" of a request to open a run. The error shows none of their secrets. */
MUST_USE bool logins_read(struct arena *a, const struct json *request, credentialv *logins, struct error *error);
credentialv logins_copy(struct arena *a, credentialv logins);

#endif
