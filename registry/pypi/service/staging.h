/*
 * What the index does for pip in a stage. That pip is given wheels alone, so no package's code runs beside it. When it
 * asks for a source distribution, or a wheel requires an approved URL or repository, the index notes that as wanted and
 * pip fails. The runner then makes the wheel in a sandbox of its own, and runs pip again.
 */
#ifndef PKGWICKET_REGISTRY_PYPI_SERVICE_STAGING_H
#define PKGWICKET_REGISTRY_PYPI_SERVICE_STAGING_H

#include "service/control/judge.h"

/* The `needs-build` hold on a source distribution, or ALLOW. */
struct verdict staging_judge_build(const struct view *view, const struct release *release, bool has_sandbox);
/* Does the run fill a stage just now, rather than build something for one? */
bool staging_is_installing(struct run *run);
/* staging_judge_build() for a source that pip asks for, which a typed --no-binary may have chosen. */
struct verdict staging_judge_source(struct run *run, const struct view *view, const struct release *release);
/* Is the file left out of the run's pages? */
bool staging_hides(struct run *run, const struct view *view, const struct release *release);
/* True if the source distribution is now wanted, and must not be sent. */
bool staging_takes_source(struct run *run, const struct view *view, const struct release *release);
void staging_want_requirement(struct run *run, const struct package *requirement);
void staging_note_served(struct run *run, const struct view *view, const struct release *release);

/* pip has no cache, so what it was sent is kept for its next run. Takes FILE's bytes. */
void staging_keep(struct run *run, const char *url, struct blob *file);
const struct blob *staging_kept(struct run *run, const char *url);

/* "building" says that a build's pip asks from now on. Of the names in "from_source", no wheel is listed. */
void staging_set_phase(struct question *q);
/* Answers with "served", and with what has become "wanted" since the last time. */
void staging_report(struct question *q);

#endif
