/* netrc(5) files, as curl and Python read them. Results live in the arena. */
#ifndef PKGWICKET_LIB_BASE_NETRC_H
#define PKGWICKET_LIB_BASE_NETRC_H

#include "lib/base/text.h"

struct netrc_entry {
    const char *machine;          /* NULL for the default entry */
    const char *login, *password; /* each may be NULL */
};

typedef VEC(struct netrc_entry) netrc_entries;

/* TEXT may be NULL. What is not understood is passed over. */
netrc_entries netrc_parse(struct arena *a, const char *text);
/* The first entry for HOST, in any letter case, or else the default entry; or NULL. */
const struct netrc_entry *netrc_find(netrc_entries entries, const char *host);
/* S as one word of such a file. */
const char *netrc_quote(struct arena *a, const char *s);

#endif
