/*
 * What a command under sudo meets first: its grammar and the policy's lists, without the network. The plugin asks this
 * inside sudo, and the runner asks it for the sudo wrapper.
 */
#ifndef PKGWICKET_LIB_COMMAND_ADMISSION_H
#define PKGWICKET_LIB_COMMAND_ADMISSION_H

#include "lib/command/caller_links.h"
#include "lib/state/rules.h"

/* As sudo exits when its policy says no. */
enum { ADMISSION_REFUSED = 1 };

/* False if the policy leaves this user, or a manager that the gate cannot judge, to sudoers alone. */
bool admission_applies(const struct policy *policy, const char *user, strv groups, bool unjudged_manager);

/* Who has typed sudo. */
struct applicant {
    const char *name;
    struct caller_ids ids;
    const char *run_id; /* as their environment claims it, or NULL */
};

/* Allows WORDS if the runner is to take over. A refusal has been logged when this returns. */
struct verdict admission_judge(struct arena *a, const struct rules *rules, struct applicant who, strv words);
/* Records that sudoers has denied a gate-only user PROGRAM, and returns the line that explains it. */
const char *admission_note_denial(struct arena *a, const struct policy *policy, struct applicant who,
                                  const char *program);

#endif
