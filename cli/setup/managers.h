/* The second and fourth doors: the wrappers on PATH, the managers' system-wide settings, and apt's hook. */
#ifndef PKGWICKET_CLI_SETUP_DOOR_MANAGERS_H
#define PKGWICKET_CLI_SETUP_DOOR_MANAGERS_H

#include "lib/policy/policy.h"

#define APT_HOOK_FILE "/etc/apt/apt.conf.d/00pkgwicket"
#define PIP_CONF "/etc/pip.conf"
#define UV_CONF "/etc/uv/uv.toml"
#define WRAPPED_NAMES "pip pip3 pip-compile npm npx uv uvx"

/* NPMRC is npm's global file, or NULL if root has no npm. */
MUST_USE bool door_managers_open(struct arena *a, const struct policy *policy, const char *npmrc, struct error *error);
/* The same settings in one user's own files, and nothing else. */
MUST_USE bool door_managers_point_user(struct arena *a, const struct policy *policy, const char *pip_conf,
                                       const char *npmrc, struct error *error);
/* Takes back the managers' settings alone, so that they can be asked for their own registries. */
MUST_USE bool door_managers_unpoint(struct arena *a, struct error *error);
MUST_USE bool door_managers_close(struct arena *a, struct error *error);
/* The address of the index on the fixed port, for PATH such as "npm/". */
const char *door_fixed_url(struct arena *a, const struct policy *policy, const char *path);
/* The variables that put the wrappers first on ENV's PATH, and that undo ENV's own overriding of the system-wide
 * settings. */
strv door_environment(struct arena *a, const struct policy *policy, strv env);

#endif
