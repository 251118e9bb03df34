/* Reads an npmrc as npm does, which differs from other INI files in its comments, quotes and variables. */
#ifndef PKGWICKET_MANAGER_NPM_GRAMMAR_NPMRC_H
#define PKGWICKET_MANAGER_NPM_GRAMMAR_NPMRC_H

#include "lib/base/ini.h"
#include "lib/state/credential.h"

/*
 * After a refused connection npm silently waits 10 s and then 60 s, for each dependency in turn. The gate is patient
 * with the registry on npm's behalf, and never asks it to try again. So set-up cuts those pauses to 1 ms and 10 ms, and
 * the wrapper undoes that.
 */
#define NPMRC_FIRST_PAUSE "fetch-retry-mintimeout"
#define NPMRC_FIRST_PAUSE_AT_GATE "1"
#define NPMRC_FIRST_PAUSE_DEFAULT "10000"

/* The settings before the first section, for ini_get(). The values of KEY[] are joined by commas. TEXT may be NULL. */
ini_entries npmrc_parse(struct arena *a, const char *text);
/* TEXT with each ${NAME} replaced from ENV. One that is not set stays, unless it is written ${NAME?}. */
const char *npmrc_expand(struct arena *a, const char *text, strv env);
/* The "//host/path" that the keys of REGISTRY's login start with, or NULL. */
const char *npmrc_login_place(struct arena *a, ini_entries entries, const char *registry);
/* That login, of ENTRIES that have been expanded. Without one, it has neither a user nor a token. */
struct credential npmrc_login(struct arena *a, ini_entries entries, const char *registry);
/* A value for `noproxy` with the gate in it. SETTING is the present one, or NULL; it hides ENV's NO_PROXY from npm. */
const char *npmrc_unproxied(struct arena *a, const char *setting, strv env);

#endif
