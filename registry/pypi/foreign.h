/* How pip writes sources other than the registry. lib/policy/ecosystem.h describes each function. */
#ifndef PKGWICKET_REGISTRY_PYPI_FOREIGN_H
#define PKGWICKET_REGISTRY_PYPI_FOREIGN_H

#include "lib/policy/git.h"

const char *pypi_copy_name(struct arena *a, const char *name);
const char *pypi_url_at_digest(struct arena *a, const char *url, const char *sha256);
void pypi_split_git(struct arena *a, const char *source, struct git_source *git);
const char *pypi_replace_git_ref(struct arena *a, const char *source, const char *commit);
const char *pypi_repository_at(struct arena *a, const char *source, const char *commit);

#endif
