/* Keeps out of an image's recipe what its build would be refused, or should be. */
#ifndef PKGWICKET_CLI_FLEET_BAKE_SCREEN_H
#define PKGWICKET_CLI_FLEET_BAKE_SCREEN_H

#include "cli/fleet/census.h"

/* The PACKAGES whose usual version neither the logs nor this machine's gate stop. It warns of each other one. */
census_packagev bake_screen(const struct census *census, census_packagev packages);

#endif
