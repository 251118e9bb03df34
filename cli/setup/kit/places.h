/* The URLs and paths that managers are pointed at, or through. */
#ifndef PKGWICKET_CLI_SETUP_KIT_PLACES_H
#define PKGWICKET_CLI_SETUP_KIT_PLACES_H

#include "lib/policy/policy.h"

/* The URL of the gate's index on the fixed port, for PATH such as "npm/". */
const char *places_gate_url(struct arena *a, const struct policy *policy, const char *path);
/* This process's user's home directory. NULL if they have none of their own, as in a container they may not. */
const char *places_home(struct arena *a);
/* NAME in that user's XDG configuration directory. */
const char *places_user_config(struct arena *a, const char *name);

#endif
