/* Looks inside a wheel. pip would itself fetch and build a requirement that is not the registry's. */
#ifndef PKGWICKET_REGISTRY_PYPI_SERVICE_SCREEN_H
#define PKGWICKET_REGISTRY_PYPI_SERVICE_SCREEN_H

#include "service/index/exchange.h"
#include "service/run/question.h"

/* FILE is the release's wheel, or with METADATA its PEP 658 file. */
struct verdict pypi_screen_served(struct exchange *x, const struct view *view, const struct release *release,
                                  const struct blob *file, bool metadata);
struct verdict pypi_screen_attached(struct question *q, const struct blob *wheel);

#endif
