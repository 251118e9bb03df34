/* Verifies a bundle's directory. No package manager vouches for it, so each program does so before it does anything. */
#ifndef PKGWICKET_LIB_STATE_BUNDLE_H
#define PKGWICKET_LIB_STATE_BUNDLE_H

#include "lib/policy/verdict.h"

#include <sys/types.h>

/*
 * DIRECTORY is no link and lies in trusted directories. It and all that it holds belong to OWNER and can be written by
 * nobody else, and its only links lead to its own bin/pkgwicket. A directory named "state" in it has mode 0700, and is
 * not entered.
 */
MUST_USE bool bundle_verify(const char *directory, uid_t owner, struct error *error);
/* On the bundle that this program runs from, and its state. An installed program is always allowed. */
struct verdict bundle_judge(struct arena *a);
/* For programs, not the plugin: says why and exits, unless bundle_judge() allows. */
void bundle_insist(void);

#endif
