/* apt's driver, the hook that apt calls before dpkg, and what the two share. */
#ifndef PKGWICKET_MANAGER_APT_ROOT_DRIVER_H
#define PKGWICKET_MANAGER_APT_ROOT_DRIVER_H

#include "runner/job/job.h"

/* Tells the hook the folder of the runner that started apt. The files in it: */
#define APT_RUN_VARIABLE "PKGWICKET_RUN"
#define APT_JUDGED "judged"   /* from the runner: NAME=VERSION and -NAME, which need no second look */
#define APT_COMMIT "commit"   /* made by whoever is first: the hook to let dpkg start, or the runner to stop it */
#define APT_OUTCOME "outcome" /* from the hook: what dpkg was given, or why it was given nothing */

/* As spawn_capture(), for the helper that works with this machine's apt. */
int apt_run_helper(struct arena *a, strv args, struct buf *output, struct error *error);
/* Runs the helper on libapt-pkg. NULL after adding a stop. */
const struct json *apt_ask_helper(struct job *job, const char *verb, strv settings, strv names);
/* Judges the helper's "changes": removals, the policy's lists, and the age of what a third party ships. */
bool apt_judge_changes(struct job *job, const struct json *changes);
/* apt's settings for the gate's own binary cache. */
strv apt_cache_settings(struct arena *a);

bool apt_lists_exist(struct arena *a);
bool apt_lists_are_stale(struct arena *a);
/* Runs `apt-get update` as a step of the gate's own. False, with apt's words, if some list could not be fetched. */
bool apt_lists_fetch(struct job *job, struct error *error);
void apt_lists_mark_fetched(struct arena *a);
/* Waits, within the job's time, until no apt or dpkg is at work. The descriptor keeps other runners out; -1 after a
 * stop. */
int apt_wait_for_locks(struct job *job);
/* The runner's --lists. */
int apt_lists_main(struct arena *a, const struct request *request);
/* The environment of an apt that runs as root, and the options that the gate adds to its canonical argv. */
MUST_USE bool apt_prepare(struct job *job, strv *options);

int apt_hook_main(struct arena *a, strv env);

#endif
