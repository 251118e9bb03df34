/*
 * Lends a staged package's files to the build user who runs its install scripts. A package's dependencies lie inside
 * its directory, so only their owner can keep a script away from them.
 */
#ifndef PKGWICKET_MANAGER_NPM_ROOT_LOAN_H
#define PKGWICKET_MANAGER_NPM_ROOT_LOAN_H

#include "manager/npm/root/staged.h"

/* The platform packages that a script has been lent besides its own, and what was in them. It starts zeroed. */
struct npm_loan {
    strv paths;
    struct table contents; /* by each entry's path */
};

MUST_USE bool npm_loan_make(struct npm_staged *staged, const struct npm_package *package, const struct user *user,
                            struct npm_loan *loan, struct error *error);
/* Once the stage is listed again: have the platform packages at most lost files? False after adding a stop. */
MUST_USE bool npm_loan_check(struct npm_staged *staged, const struct npm_package *package, const struct npm_loan *loan);
/* Gives every file of the stage to USER, the stage's own. */
MUST_USE bool npm_loan_end(struct npm_staged *staged, const struct user *user, struct error *error);

/* Makes the directory that npm_gyp_landing() names, for USER. NULL if none is needed, or something is there. */
const char *npm_loan_landing(struct npm_staged *staged, const struct npm_package *package, const struct user *user);

/* For a script whose failure is to be undone. The first two are false after adding a stop. */

/* Before the package's first loan, copies what is to be lent. Later calls do nothing. */
MUST_USE bool npm_loan_keep_copy(struct npm_staged *staged, struct npm_package *package);
MUST_USE bool npm_loan_restore(struct npm_staged *staged, const struct npm_package *package);
/* Lists the stage again. A sentence on a file that the script has left and that root would not install, or NULL. */
const char *npm_loan_misuse(struct npm_staged *staged, const struct npm_package *package);

#endif
