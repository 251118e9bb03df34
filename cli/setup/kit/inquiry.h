/* Finding out which registries an ecosystem's managers use, by reading their files and by asking them. */
#ifndef PKGWICKET_CLI_SETUP_KIT_INQUIRY_H
#define PKGWICKET_CLI_SETUP_KIT_INQUIRY_H

#include "lib/os/user.h"
#include "lib/policy/policy.h"
#include "lib/state/network.h"

struct discovery {
    const char *upstream; /* without credentials; NULL if no manager is there to ask */
    VEC(struct registry) sources;
    const char *directory; /* of a root-owned manager that lies outside root's usual directories */
    strv config_files;     /* MANAGER=PATH, for a manager whose machine-wide file has no fixed place */
};

struct inquiry {
    struct arena *arena;
    strv env;                    /* root's */
    const struct user *user;     /* is asked where root has no such manager; may be NULL */
    const struct user *stand_in; /* runs root's own managers; NULL for root itself */
    struct network *network;     /* gets the proxy, CA certificates and credentials */
    struct discovery found;
};

/* Both take NULL. Credentials in URL are kept even if an earlier upstream wins. SCOPE may be NULL. */
void inquiry_offer_upstream(struct inquiry *inquiry, const char *url);
void inquiry_add_source(struct inquiry *inquiry, const char *url, const char *scope);
/* URLS has white space between them. */
void inquiry_add_sources(struct inquiry *inquiry, const char *urls);

/* A manager that has been found, and who runs it: root runs only its own. */
struct informant {
    const char *program; /* NULL if there is none */
    const struct user *user;
    bool personal; /* it is that user's own, and not root's */
    strv env;
};

/* Also notes the program's directory, if root would not otherwise look there. */
struct informant inquiry_find(struct inquiry *inquiry, const char *name);
/* What it prints for ARGS; "" if it is missing or fails. */
const char *inquiry_ask(struct arena *a, struct informant informant, strv args);
/* The first HTTPS URL that follows OPTION in the help that it prints for ARGS, or NULL. */
const char *inquiry_url_in_help(struct arena *a, struct informant informant, strv args, const char *option);
/* The quoted HTTPS URL that follows MARKER in a trusted source file, with only spaces and BETWEEN before it; or NULL.
 */
const char *inquiry_url_in_source(struct arena *a, const char *path, const char *marker, const char *between);

/* home_table.c: where in a home directory people keep managers of their own, as globs. It ends with NULL. */
extern const char *const home_program_table[];

#endif
