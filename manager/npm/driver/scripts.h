/*
 * The shell that npm is given for every script. It runs the project's own as they are, and its dependencies' install
 * scripts in the sandbox. So npm keeps its own order, and needs no second run.
 */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_SCRIPTS_H
#define PKGWICKET_MANAGER_NPM_DRIVER_SCRIPTS_H

#include "lib/base/text.h"

/* What the driver tells the shell. None of these can give a script more rights. */
#define SCRIPTS_SHELL "PKGWICKET_SCRIPT_SHELL"       /* the caller's own script-shell */
#define SCRIPTS_ALIASES "PKGWICKET_SCRIPT_ALIASES"   /* directories whose name is not their package's */
#define SCRIPTS_REPORT "PKGWICKET_SCRIPT_REPORT"     /* a file for script_report.h */
#define SCRIPTS_STRICT "PKGWICKET_SCRIPT_STRICT"     /* npm is to hear of a failure, as it was asked to rebuild */
#define SCRIPTS_DEFERRED "PKGWICKET_SCRIPT_DEFERRED" /* npx has installed with --ignore-scripts, and left the rest */

/* What a manager that lays packages out in its own way says of one script. No dependency can set these. */
#define SCRIPTS_TREE "PKGWICKET_SCRIPT_TREE"                 /* the directory that stands in for node_modules */
#define SCRIPTS_READS "PKGWICKET_SCRIPT_READS"               /* where else its dependencies are, a path to a line */
#define SCRIPTS_NODE_OPTIONS "PKGWICKET_SCRIPT_NODE_OPTIONS" /* with which Node finds them there */
#define SCRIPTS_REBUILD "PKGWICKET_SCRIPT_REBUILD"           /* the command that runs it again */

/* Returns the exit status, unless the real shell replaces the process. */
int npm_script_run(struct arena *a, strv args, strv env);

#endif
