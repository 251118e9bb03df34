/*
 * What advice is worked out from: the views and the dependencies of releases, each read once. A refusal must not be
 * slow, so after a few seconds nothing more is asked of the registry, and the catalog is marked incomplete.
 */
#ifndef PKGWICKET_SERVICE_ADVICE_CATALOG_H
#define PKGWICKET_SERVICE_ADVICE_CATALOG_H

#include "service/run/question.h"

struct catalog {
    struct question *q; /* everything lives in its arena */
    const struct protocol *protocol;
    strv registries;
    struct table stopped;      /* a strv of versions for each name that the request was stopped for */
    struct table locked;       /* the same for each name in the lockfile */
    bool alone;                /* the command installs no dependencies */
    bool incomplete;           /* something that was needed could not be read */
    bool has_several_listings; /* a name is in several registries, of which one was looked at */

    long long deadline;
    struct table views, requirements;
};

/* From an "advise" request. False if that names no served ecosystem. */
MUST_USE bool catalog_open(struct catalog *catalog, struct question *q);
/* NULL if no registry lists the name, or none could be asked. FLAGS count the first time alone. */
const struct view *catalog_view(struct catalog *catalog, const char *name, unsigned flags);
/* Could the registry not be asked about NAME? */
bool catalog_lacks(const struct catalog *catalog, const char *name);
/* The versions of NAME that the request was stopped for, and those in the lockfile. */
strv catalog_stopped(const struct catalog *catalog, const char *name);
strv catalog_locked(const struct catalog *catalog, const char *name);
/* The registry's packages that a release cannot be installed without. EXTRAS may be NULL. */
packagev catalog_requirements(struct catalog *catalog, const struct view *view, const struct release *release,
                              const char *extras);
/* Once it is late, nothing more is fetched. Once it is overdue, nothing more is worked out either. */
bool catalog_is_late(const struct catalog *catalog);
bool catalog_is_overdue(const struct catalog *catalog);

#endif
