/* Files, URLs and repositories: held until a person approves one, and again whenever its content is another. */
#ifndef PKGWICKET_RUNNER_JOB_FOREIGN_H
#define PKGWICKET_RUNNER_JOB_FOREIGN_H

#include "runner/job/job.h"

/* Judges the step's foreign packages, and pins those that pass to what was approved. */
void foreign_judge(struct job *job);
/* The same for one. For an elevated step, a file or a URL's content becomes root's own copy. */
struct verdict foreign_pin(struct job *job, struct package *package);
/* "sha256:" and a pinned package's digest, or "git:" and its commit. */
const char *foreign_pinned_source(struct arena *a, const struct package *package);
/* Has the service fetch URL into a new file at PATH, and returns that file's SHA-256; or NULL. */
const char *foreign_download(struct job *job, const char *url, const char *path, struct error *error);
/* Is any URL or repository let through for the step's ecosystem? */
bool foreign_any_approved(const struct job *job, enum subject_kind kind);
/* The directories of the approved repositories that are on this machine. */
strv foreign_local_repositories(const struct job *job);
/* Sends git to the gate, which refuses it, for every repository; with SPARE_APPROVED, for those that are not. */
void foreign_guard_git(struct job *job, strv *env, bool spare_approved);
/* The commit that a repository's ref, or the digest that a URL's content, has now. NULL on failure. */
const char *foreign_current_pin(struct job *job, const struct subject *subject, const char *source,
                                struct error *error);

#endif
