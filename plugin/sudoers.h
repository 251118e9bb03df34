/* The real sudoers plugin, to which everything is delegated. */
#ifndef PKGWICKET_PLUGIN_SUDOERS_H
#define PKGWICKET_PLUGIN_SUDOERS_H

#include <stdbool.h>
#include <sudo_plugin.h>

struct sudoers {
    struct policy_plugin *policy;
    struct audit_plugin *audit;
};

/* Loads it on the first call. NULL if that fails; sudoers_error() then says why. */
const struct sudoers *sudoers_get(void);
const char *sudoers_error(void);

#endif
