/* The text of sudo.conf, with the plugin and without it. */
#ifndef PKGWICKET_CLI_SETUP_SUDO_CONF_H
#define PKGWICKET_CLI_SETUP_SUDO_CONF_H

#include "lib/base/text.h"

/* Why the plugin cannot be put into TEXT, or NULL. TEXT may be NULL. */
const char *sudo_conf_obstacle(struct arena *a, const char *text);
/* TEXT, which does not have it yet, with the plugin that lies at PLUGIN instead of sudoers' own. */
const char *sudo_conf_with_plugin(struct arena *a, const char *text, const char *plugin);
const char *sudo_conf_without_plugin(struct arena *a, const char *text);

#endif
