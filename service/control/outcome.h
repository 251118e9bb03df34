/* What a run's report gives its record: the fallbacks, and the files that were there to be installed. */
#ifndef PKGWICKET_SERVICE_CONTROL_OUTCOME_H
#define PKGWICKET_SERVICE_CONTROL_OUTCOME_H

#include "service/run/question.h"

/* The hidden release that the manager would have taken instead of VERSION, as far as that can be told. */
const struct release *outcome_passed_over(const struct view *view, const char *version, const char *typed_range);
/* Adds to FALLBACKS that VERSION was taken, as NEWER does not pass. */
void outcome_add_fallback(struct json *fallbacks, const struct view *view, const char *version,
                          const struct release *newer);
/*
 * If observe mode has let RELEASE through, adds the older one that would have been taken otherwise, if there is one.
 * RANGE is NULL for a dependency, which is taken to stay on its line.
 */
void outcome_add_waived_fallback(struct json *fallbacks, const struct view *view, const struct release *release,
                                 const char *range);
/* For each of the request's "unhashed" releases, the files that the registries have listed in this run. */
const struct json *outcome_files(struct question *q);

#endif
