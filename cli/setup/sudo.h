/* The first door: the plugin in sudo.conf, and the one rule in sudoers. */
#ifndef PKGWICKET_CLI_SETUP_DOOR_SUDO_H
#define PKGWICKET_CLI_SETUP_DOOR_SUDO_H

#include "lib/os/user.h"

#define SUDO_CONF "/etc/sudo.conf"
#define SUDOERS_RULE "/etc/sudoers.d/zz-pkgwicket"

/* Why this machine's sudo cannot load the plugin, or NULL if it can. */
const char *door_sudo_obstacle(struct arena *a);
/* Turns it on, and proves that sudo works, for USER too unless that is NULL. On failure sudo is as it was. */
MUST_USE bool door_sudo_open(struct arena *a, const struct user *user, struct error *error);
/* Needs neither the journal nor a working plugin. */
MUST_USE bool door_sudo_close(struct error *error);
/* Does sudo, as it is configured now, load the plugin? */
bool door_sudo_is_open(struct arena *a, struct error *error);
/* sudo's setuid bit does nothing in this process. */
bool door_sudo_no_new_privs(void);

#endif
