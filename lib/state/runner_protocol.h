/*
 * How the runner is called. It trusts none of this: whoever may run it may say anything.
 *
 *   pkgwicket-run [--tool] -- [NAME=VALUE...] COMMAND...    judge the command and carry it out
 *   pkgwicket-run --sudo [NAME,...] -- ...                  the same, after what the plugin does first
 *   pkgwicket-run --exempt [unjudged]                       succeed if the policy leaves the command to sudoers
 *   pkgwicket-run --denied PROGRAM                          record a denial by sudoers, and print the line for it
 *   pkgwicket-run --start                                   start the service
 *   pkgwicket-run --lists                                   fetch apt's lists if they are missing or stale
 *   pkgwicket-run --recover                                 clear up after a runner that was killed
 *   pkgwicket-run --adopt                                   cover managers that were installed after setup
 *   pkgwicket-run --decide JSON                             approve, reject or revoke, for the policy's approvers
 *
 * --sudo, --exempt and --denied are the sudo wrapper's. The NAMEs are those of `sudo --preserve-env=`.
 *
 * With --tool, the managers write to standard error, and standard output gets the log's record of the request.
 * When that loses its reader, the install is stopped.
 */
#ifndef PKGWICKET_LIB_STATE_RUNNER_PROTOCOL_H
#define PKGWICKET_LIB_STATE_RUNNER_PROTOCOL_H

#include "lib/base/text.h"

/* The caller's variables are passed under this prefix. They are used only with the caller's own rights. */
#define RUNNER_CALLER_PREFIX "PKGWICKET_CALLER_"

/* Adds those of CALLERS that sudo would keep to ENV, under the prefix; or ALL of them, for `sudo -E`. */
void runner_pass_variables(struct arena *a, strv *env, strv callers, bool all);

#endif
