/* The many ways in which pip, uv and npm name a git repository. */
#ifndef PKGWICKET_LIB_POLICY_GIT_H
#define PKGWICKET_LIB_POLICY_GIT_H

#include "lib/policy/ecosystem.h"

struct git_source {
    const char *url;        /* what git can be given */
    const char *repository; /* host and path: the same for every spelling */
    const char *ref;        /* NULL for the default branch */
};

MUST_USE bool git_parse(struct arena *a, const struct ecosystem *ecosystem, const char *source, struct git_source *git);
bool git_is_commit(const char *ref);
/* SOURCE with COMMIT in the place of its ref. */
const char *git_pinned(struct arena *a, const struct ecosystem *ecosystem, const char *source, const char *commit);

#endif
