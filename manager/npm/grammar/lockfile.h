/*
 * What npm's manifests and lockfiles ask for. Each function takes a parsed document, and appends its packages to a
 * step.
 */
#ifndef PKGWICKET_MANAGER_NPM_GRAMMAR_LOCKFILE_H
#define PKGWICKET_MANAGER_NPM_GRAMMAR_LOCKFILE_H

#include "registry/npm/lockfile.h"

/* The URL, git and alias dependencies of a package.json. Those from the registry are the index's business. */
void manifest_npm(struct arena *a, const struct json *manifest, struct step *step);

#endif
