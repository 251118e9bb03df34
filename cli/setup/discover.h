/* Finds out how the image reaches its registries, by reading the managers' configuration and asking them. */
#ifndef PKGWICKET_CLI_SETUP_DISCOVER_H
#define PKGWICKET_CLI_SETUP_DISCOVER_H

#include "lib/os/user.h"
#include "lib/policy/policy.h"
#include "lib/state/network.h"

struct discovery {
    const char *upstream; /* without credentials; NULL if no manager is there to ask */
    VEC(struct registry) sources;
    const char *folder;      /* of a root-owned manager that lies outside root's usual folders */
    const char *config_file; /* npm's global one */
};

/* Whose settings are looked at, and who runs a manager that must be asked. */
struct inquiry {
    strv env;                    /* root's */
    const struct user *user;     /* is asked where root has no such manager; may be NULL */
    const struct user *stand_in; /* runs root's own managers; NULL for root itself */
};

/* Proxy, authorities and credentials go to NETWORK. */
struct discovery discover_pip(struct arena *a, struct inquiry inquiry, bool needs_upstream, struct network *network);
struct discovery discover_npm(struct arena *a, struct inquiry inquiry, struct network *network);
/* The proxy and the authorities that ENV names, and apt's credentials. */
void discover_network(struct arena *a, strv env, struct network *network);
/* The registries that ENV names. */
struct discovery discover_from_env(struct arena *a, const struct ecosystem *ecosystem, strv env,
                                   struct network *network);
/* The discovery as a policy file's lines. */
const char *discovery_render(struct arena *a, const struct ecosystem *ecosystem, const struct discovery *discovery);

#endif
