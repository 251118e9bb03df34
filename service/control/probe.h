/* Questions about the network that are no part of an install. */
#ifndef PKGWICKET_SERVICE_CONTROL_PROBE_H
#define PKGWICKET_SERVICE_CONTROL_PROBE_H

#include "service/run/question.h"

/* For each registry: whether it answers, whether it has dates, and the hosts on which it keeps files. */
void probe_registries(struct question *q);
/* What tells apart the files that one release has now. */
void probe_files(struct question *q);
/*
 * The SHA-256 of what "url" serves now. Unless TRUSTED, only for a URL that a person has approved. If TRUSTED, the
 * bytes are written to the attached file, if there is one.
 */
void probe_digest(struct question *q, bool trusted);

#endif
