/*
 * A run that fills a stage for root. What its manager must not build itself is noted as wanted, and the manager fails.
 * The runner then builds that in a sandbox of its own, and runs the manager again.
 */
#ifndef PKGWICKET_SERVICE_RUN_STAGE_H
#define PKGWICKET_SERVICE_RUN_STAGE_H

#include "service/run/question.h"

/* Does the run fill a stage just now, rather than build something for one? */
bool stage_is_installing(struct run *run);
/* Asks the runner for what ITEM describes, once for each KEY. */
void stage_want(struct run *run, const char *key, const struct json *item);
bool stage_has_wanted(struct run *run, const char *key);

/* "building" says that a build's manager asks from now on. Each protocol may read more. */
void stage_set_phase(struct question *q);
/* Answers with "served", and with what has become "wanted" since the last time. */
void stage_report(struct question *q);

#endif
