/*
 * apt lists what it is about to give dpkg, and gives it nothing if this hook fails. Under the runner it confirms the
 * plan. When root runs apt directly, it is the only judge.
 */
#ifndef PKGWICKET_MANAGER_APT_ROOT_HOOK_H
#define PKGWICKET_MANAGER_APT_ROOT_HOOK_H

#include "lib/base/text.h"

#define APT_HOOK_PROGRAM "apt-hook"
/* Its argument as apt's DPkg::Post-Invoke, which is needed only while the gate's state has that file. */
#define APT_HOOK_AFTER "--after-dpkg"
#define APT_HOOK_KEPT "apt-record.json"

/* Tells the hook the directory of the runner that has started apt. The files in it: */
#define APT_RUN_VARIABLE "PKGWICKET_RUN"
#define APT_JUDGED "judged"   /* from the runner: what needs no second look, a line each */
#define APT_BEFORE "before"   /* from the runner: what was installed before */
#define APT_COMMIT "commit"   /* made by whoever is first: the hook to let dpkg start, or the runner to stop it */
#define APT_OUTCOME "outcome" /* from the hook: what dpkg was given, or why it was given nothing */

/* The line in APT_JUDGED for a release, or with a NULL version for a removal. */
const char *apt_judged_line(struct arena *a, const char *name, const char *version);
int apt_hook_main(struct arena *a, strv argv, strv env);

#endif
