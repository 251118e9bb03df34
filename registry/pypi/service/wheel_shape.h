/*
 * Root knows a staged distribution by its .dist-info, and a file's author by what pip has recorded. This refuses the
 * wheels with which either could be faked.
 */
#ifndef PKGWICKET_REGISTRY_PYPI_SERVICE_WHEEL_SHAPE_H
#define PKGWICKET_REGISTRY_PYPI_SERVICE_WHEEL_SHAPE_H

#include "service/base/blob.h"

/* NAME is the project, in normal form, that the wheel is given out as. */
MUST_USE bool wheel_shape_check(const struct blob *wheel, const char *name, struct error *error);

#endif
