/* How the service reaches registries: network.conf, which only root and the service can read. */
#ifndef PKGWICKET_LIB_STATE_NETWORK_H
#define PKGWICKET_LIB_STATE_NETWORK_H

#include "lib/base/text.h"

#include <sys/types.h>

#define SYSTEM_CA_BUNDLE "/etc/ssl/certs/ca-certificates.crt"

struct credential {
    const char *url; /* as url_base() writes it */
    const char *user, *password, *token;
};

struct network {
    const char *proxy, *no_proxy, *client_cert;
    strv ca_files; /* trusted besides the system's */
    VEC(struct credential) credentials;
};

/* Reads network.conf, and then what `pkgwicket start --from-env` left. */
MUST_USE bool network_load(struct arena *a, struct network *network, struct error *error);
MUST_USE bool network_read(struct arena *a, const char *path, struct network *network, struct error *error);
const char *network_render(struct arena *a, const struct network *network);
/* Puts a copy in DIRECTORY, for GROUP, instead of each certificate file that the service could not read. */
MUST_USE bool network_make_readable(struct arena *a, struct network *network, const char *directory, gid_t group,
                                    struct error *error);
/* The credentials for the longest prefix that URL lies under, or else any for its host; or NULL. */
const struct credential *network_credential(const struct network *network, const char *url);

#endif
