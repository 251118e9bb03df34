/* npm's versions and ranges, read loosely as npm reads them. */
#ifndef PKGWICKET_REGISTRY_NPM_SEMVER_H
#define PKGWICKET_REGISTRY_NPM_SEMVER_H

#include <stdbool.h>

bool semver_valid(const char *version);
/* Negative, zero or positive. An invalid version sorts before every valid one. */
int semver_compare(const char *x, const char *y);
bool semver_is_prerelease(const char *version);
bool semver_range_valid(const char *range);
/* A prerelease fits only where the range names a prerelease of the same three numbers. */
bool semver_fits(const char *version, const char *range);

#endif
