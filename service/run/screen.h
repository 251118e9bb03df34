/* Judges what a package's file holds, and what its entry in the registry does not show. */
#ifndef PKGWICKET_SERVICE_RUN_SCREEN_H
#define PKGWICKET_SERVICE_RUN_SCREEN_H

#include "service/run/question.h"

/*
 * Applies the policy's lists and the malware feed to a package that no registry has served. VERSION may be NULL.
 * CARRIER, if given, is what has the package inside it.
 */
struct verdict screen_name(struct arena *a, const struct snapshot *snapshot, const struct ecosystem *ecosystem,
                           const char *name, const char *version, const char *carrier);
/* Has a person or the policy let the source through that HOLD is about? */
bool screen_is_approved(const struct snapshot *snapshot, const struct verdict *hold);

/* Looks inside an attached file, which is approved or was built in this run. */
void screen_file(struct question *q);
/* screen_name() for each of "packages". */
void screen_names(struct question *q);

#endif
