/* A distribution on the disk, as the name of its metadata and its lists of files describe it. */
#ifndef PKGWICKET_MANAGER_PIP_ROOT_DISTRIBUTION_H
#define PKGWICKET_MANAGER_PIP_ROOT_DISTRIBUTION_H

#include "manager/pip/root/target.h"
#include "registry/pypi/site.h"

typedef VEC(struct distribution) distributionv;

/* Is INFO named for the project with this normal NAME? */
bool distribution_is_named(struct arena *a, const char *info, const char *name);
distributionv distributions_in(struct arena *a, const char *site);

struct distribution_listing {
    const char *text; /* NULL if the distribution has no list */
    strv paths;       /* absolute and normal */
};

/* By its RECORD, or else by its installed-files.txt. */
struct distribution_listing distribution_list(struct arena *a, const struct distribution *distribution);
/* An .egg-info may have no list of files, as conda's setuptools has none. pip then goes by its modules and programs. */
struct distribution_listing distribution_list_by_modules(struct arena *a, const struct pip_target *target,
                                                         const struct distribution *distribution);

#endif
