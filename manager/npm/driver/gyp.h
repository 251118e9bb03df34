/* What node-gyp needs in order to build without the network, and outside its package's directory. */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_GYP_H
#define PKGWICKET_MANAGER_NPM_DRIVER_GYP_H

#include "lib/base/text.h"

/* The prefix of NODE, if that has its headers; or NULL. node-gyp would otherwise download them. */
const char *npm_gyp_headers(struct arena *a, const char *node);
/*
 * gyp writes node-addon-api's makefile at the path that leads from a package to that one, but starting in the package's
 * build directory. For a scoped or nested PACKAGE that is outside it. Gives that directory, or NULL if there is no
 * need.
 */
const char *npm_gyp_landing(struct arena *a, const char *package);

#endif
