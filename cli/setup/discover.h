/* Finds out how the image reaches its registries, with the help of each manager's part in set-up. */
#ifndef PKGWICKET_CLI_SETUP_DISCOVER_H
#define PKGWICKET_CLI_SETUP_DISCOVER_H

#include "cli/setup/kit/inquiry.h"

/* The proxy and the CA certificates that ENV names, and the machine's credentials. */
void discover_network(struct arena *a, strv env, struct network *network);
/* The registries that the inquiry's environment names. */
void discover_from_env(struct inquiry *inquiry, const struct ecosystem *ecosystem);
/* Those, and what the managers' settings name. With NEEDS_UPSTREAM, a manager's built-in registry is the last resort.
 */
void discover_registries(struct inquiry *inquiry, const struct ecosystem *ecosystem, bool needs_upstream);
/* As a policy file's lines. */
const char *discover_render(struct arena *a, const struct ecosystem *ecosystem, const struct discovery *found);

#endif
