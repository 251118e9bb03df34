/* Crates' versions and version requirements, as cargo reads them. A bare "1.2.3" is the requirement "^1.2.3". */
#ifndef PKGWICKET_REGISTRY_CRATES_VERSION_H
#define PKGWICKET_REGISTRY_CRATES_VERSION_H

#include <stdbool.h>

bool crates_version_valid(const char *version);
/* Negative, zero or positive. Build metadata does not count, and an invalid version sorts before every valid one. */
int crates_version_compare(const char *x, const char *y);
bool crates_version_is_prerelease(const char *version);

/* "" is valid, and means "*". */
bool crates_range_valid(const char *range);
/* A prerelease fits only where the range names a prerelease of the same three numbers. */
bool crates_version_fits(const char *version, const char *range);

#endif
