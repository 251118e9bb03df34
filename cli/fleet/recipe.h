/* The instructions of a Dockerfile that bake packages into an image. */
#ifndef PKGWICKET_CLI_FLEET_RECIPE_H
#define PKGWICKET_CLI_FLEET_RECIPE_H

#include "cli/fleet/census.h"

/* Appends one RUN line for each ecosystem and scope. Fails if a package's ecosystem has no recipe. */
MUST_USE bool recipe_lines(struct arena *a, census_packagev packages, strv *lines, struct error *error);

#endif
