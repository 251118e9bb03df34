/* Git repositories as sources of packages. Each ecosystem says how it writes a URL and a ref. */
#ifndef PKGWICKET_LIB_POLICY_GIT_H
#define PKGWICKET_LIB_POLICY_GIT_H

#include "lib/policy/ecosystem.h"

struct git_source {
    const char *url;        /* what git can be given */
    const char *repository; /* host and path: the same for every spelling */
    const char *ref;        /* NULL for the default branch */
};

/* False if git must not be given SOURCE, or the ecosystem has no packages from git. */
MUST_USE bool git_parse(struct arena *a, const struct ecosystem *ecosystem, const char *source, struct git_source *git);
bool git_is_commit(const char *ref);
/* SOURCE with COMMIT instead of its ref. NULL if the ecosystem has no packages from git. */
const char *git_pinned(struct arena *a, const struct ecosystem *ecosystem, const char *source, const char *commit);

/* For an ecosystem's split_git(). The URL is the first LENGTH bytes of SOURCE; a ref may follow it, after MARK. */
void git_split_at(struct arena *a, const char *source, size_t length, char mark, struct git_source *git);

#endif
