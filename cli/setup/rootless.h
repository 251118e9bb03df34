/* The entry points for one user without root, whose own files stand in for the system-wide ones. */
#ifndef PKGWICKET_CLI_SETUP_ROOTLESS_H
#define PKGWICKET_CLI_SETUP_ROOTLESS_H

#include "lib/policy/policy.h"

/* Both do nothing for a user who has no home. */
MUST_USE bool rootless_turn_on(struct arena *a, const struct policy *policy, struct error *error);
/* Takes back the lines in the shell's profiles. The managers' settings need only edits_undo(). */
MUST_USE bool rootless_turn_off(struct arena *a, struct error *error);

#endif
