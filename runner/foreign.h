/* Files, URLs and repositories: held until a person approves one, and again whenever its content is another. */
#ifndef PKGWICKET_RUNNER_FOREIGN_H
#define PKGWICKET_RUNNER_FOREIGN_H

#include "runner/job.h"

/* Judges the step's foreign packages, and pins those that pass to what was approved: for a file, to root's copy. */
void foreign_judge(struct job *job);
/* Is any URL or repository let through for the step's ecosystem? */
bool foreign_any_approved(const struct job *job, enum subject_kind kind);
/* Sends the manager's git to the gate, which refuses it, for every repository that is not approved. */
void foreign_guard_git(struct job *job);
/* The commit that a repository's ref, or the digest that a URL's content, has now. NULL on failure. */
const char *foreign_current_pin(struct job *job, const struct subject *subject, const char *source,
                                struct error *error);

#endif
