/* The machine's sudo, and what `sudo -l` shows of the gate's one rule and of a user's others. */
#ifndef PKGWICKET_LIB_STATE_SUDO_RULE_H
#define PKGWICKET_LIB_STATE_SUDO_RULE_H

#include "lib/base/text.h"

#include <sys/types.h>

#define SUDOERS_FILE "/etc/sudoers"
#define SUDOERS_DIRECTORY "/etc/sudoers.d"

/* Never the gate's wrapper. NULL if neither sudo nor sudo-rs is installed. */
const char *sudo_program(struct arena *a);

/* The rules in LISTING besides the gate's. */
strv sudo_rule_others(struct arena *a, const char *listing);
/* Does LISTING have the gate's rule, and no other? */
bool sudo_rule_is_alone(const char *listing);

/*
 * Set-up leaves this empty file for a member who has other rules, so that the wrapper need not ask before each of their
 * commands. It grants nothing.
 */
const char *sudo_rule_others_mark(struct arena *a, uid_t uid);

#endif
