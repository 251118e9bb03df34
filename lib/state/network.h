/* How the service reaches registries: network.conf, which only root and the service can read. */
#ifndef PKGWICKET_LIB_STATE_NETWORK_H
#define PKGWICKET_LIB_STATE_NETWORK_H

#include "lib/state/credential.h"

#include <sys/types.h>

#define SYSTEM_CA_BUNDLE "/etc/ssl/certs/ca-certificates.crt"

struct network {
    const char *proxy, *no_proxy, *client_cert;
    strv ca_files; /* trusted besides the system's */
    credentialv credentials;
};

/* Reads network.conf, and then what `pkgwicket start --from-env` left. */
MUST_USE bool network_load(struct arena *a, struct network *network, struct error *error);
MUST_USE bool network_read(struct arena *a, const char *path, struct network *network, struct error *error);
const char *network_render(struct arena *a, const struct network *network);
/* Puts a copy in DIRECTORY, for GROUP, instead of each certificate file that the service could not read. */
MUST_USE bool network_make_readable(struct arena *a, struct network *network, const char *directory, gid_t group,
                                    struct error *error);

#endif
