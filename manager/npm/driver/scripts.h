/*
 * The shell that npm is given for every script. It runs the project's own, and of its dependencies' install scripts
 * only those that `npm.scripts` lists, so that npm keeps its own order and needs no second run.
 */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_SCRIPTS_H
#define PKGWICKET_MANAGER_NPM_DRIVER_SCRIPTS_H

#include "lib/policy/policy.h"

/* What the driver tells the shell. None of these can make it run more. */
#define SCRIPTS_SHELL "PKGWICKET_SCRIPT_SHELL"     /* the caller's own script-shell */
#define SCRIPTS_ALIASES "PKGWICKET_SCRIPT_ALIASES" /* directories whose name is not their package's */
#define SCRIPTS_SKIPPED "PKGWICKET_SCRIPT_SKIPPED" /* a file that gets each skipped name */

#define SCRIPTS_DEFERRED "PKGWICKET_SCRIPT_DEFERRED" /* npx has installed with --ignore-scripts, and left the rest */

/* Replaces the process with the real shell, or skips the script. */
int npm_script_run(struct arena *a, strv args, strv env);

/* The name that DIRECTORY's place gives it; NULL for one that is no installed dependency. */
const char *npm_installed_as(const char *directory);
bool npm_script_is_listed(const struct policy *policy, const char *name, const char *version);
void npm_script_tell_skipped(struct arena *a, const char *name, strv env);

#endif
