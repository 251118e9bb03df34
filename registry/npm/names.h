/* The names, versions and specifiers of npm's packages. */
#ifndef PKGWICKET_REGISTRY_NPM_NAMES_H
#define PKGWICKET_REGISTRY_NPM_NAMES_H

#include "lib/policy/verdict.h"

extern const struct ecosystem npm_ecosystem;

struct verdict npm_spec(struct arena *a, const char *text, struct package *package);
/* An entry of a manifest's "dependencies". */
struct verdict npm_dependency(struct arena *a, const char *name, const char *range, struct package *package);

#endif
