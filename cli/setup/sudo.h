/* The sudo entry point: the plugin in sudo.conf, and the one rule in sudoers. */
#ifndef PKGWICKET_CLI_SETUP_SUDO_H
#define PKGWICKET_CLI_SETUP_SUDO_H

#include "lib/os/user.h"

#define SUDO_CONF "/etc/sudo.conf"
#define SUDOERS_RULE "/etc/sudoers.d/zz-pkgwicket"

/* NULL if sudo is not installed. */
const char *sudo_program(struct arena *a);
/* Why this machine's sudo cannot load the plugin, or NULL if it can. */
const char *sudo_obstacle(struct arena *a);
/* sudo's setuid bit does nothing in this process. */
bool sudo_has_no_new_privs(void);

/* Also proves that sudo works, for USER too unless that is NULL. On failure sudo is as it was. */
MUST_USE bool sudo_turn_on(struct arena *a, const struct user *user, struct error *error);
/* Needs neither set-up's record nor a working plugin. */
MUST_USE bool sudo_turn_off(struct error *error);

#endif
