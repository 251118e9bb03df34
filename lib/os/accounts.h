/*
 * The accounts that setup needs. shadow's tools make them where it is installed. Small images have none, and there
 * /etc/passwd and /etc/group are edited under shadow's own lock.
 */
#ifndef PKGWICKET_LIB_OS_ACCOUNTS_H
#define PKGWICKET_LIB_OS_ACCOUNTS_H

#include "lib/os/user.h"

/* Each does nothing if that is so already. */
MUST_USE bool accounts_add_group(struct arena *a, const char *name, struct error *error);
/* A user who cannot log in and has no home, with a group of the same name. */
MUST_USE bool accounts_add_service(struct arena *a, const char *name, struct error *error);
MUST_USE bool accounts_add_member(struct arena *a, const char *group, const struct user *user, struct error *error);
MUST_USE bool accounts_remove_group(struct arena *a, const char *name, struct error *error);

#endif
