/* How npm writes sources other than the registry. lib/policy/ecosystem.h describes each function. */
#ifndef PKGWICKET_REGISTRY_NPM_FOREIGN_H
#define PKGWICKET_REGISTRY_NPM_FOREIGN_H

#include "lib/policy/git.h"

const char *npm_copy_name(struct arena *a, const char *name);
void npm_split_git(struct arena *a, const char *source, struct git_source *git);
const char *npm_replace_git_ref(struct arena *a, const char *source, const char *commit);
const char *npm_repository_at(struct arena *a, const char *source, const char *commit);

#endif
