/* Python's versions and version specifiers (PEP 440). */
#ifndef PKGWICKET_REGISTRY_PYPI_PEP440_H
#define PKGWICKET_REGISTRY_PYPI_PEP440_H

#include <stdbool.h>

bool pep440_valid(const char *version);
/* Negative, zero or positive. An invalid version sorts before every valid one. */
int pep440_compare(const char *x, const char *y);
bool pep440_is_prerelease(const char *version);
/* SPECIFIERS is a comma-separated list, and may be empty. */
bool pep440_range_valid(const char *specifiers);
/* Prereleases fit like any other version: whether one is wanted is the resolver's choice. */
bool pep440_fits(const char *version, const char *specifiers);

#endif
