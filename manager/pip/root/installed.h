/* The distributions that a Python has already, and the removal of some of them. */
#ifndef PKGWICKET_MANAGER_PIP_ROOT_INSTALLED_H
#define PKGWICKET_MANAGER_PIP_ROOT_INSTALLED_H

#include "manager/pip/root/target.h"

struct distribution {
    const char *name, *version;
    const char *info; /* its .dist-info or .egg-info */
};

typedef VEC(struct distribution) distributionv;

/* False if the last part of INFO is not such a name. */
MUST_USE bool distribution_named(struct arena *a, const char *info, struct distribution *distribution);
/* Is INFO named for the project with this normal NAME? */
bool distribution_is_named(struct arena *a, const char *info, const char *name);
distributionv distributions_in(struct arena *a, const char *site);

struct pip_installed {
    struct job *job;
    const struct pip_target *target;
    distributionv present;  /* in the target's own site directory */
    struct table owners;    /* the name of a distribution that stays, by each of its files; made when first needed */
    struct table leaving;   /* the files and directories that are being removed */
    struct table elsewhere; /* a table of files for each name */
    strv removed_names;
    strv sharers; /* the distributions for whose sake a file of one that is removed stays */
};

/* Plans to remove every version of NAMES. False after adding a stop. */
MUST_USE bool pip_installed_remove(struct pip_installed *installed, strv names, struct commit *commit);
/* The distribution that has PATH and stays, or NULL. */
const char *pip_installed_owner(struct pip_installed *installed, const char *path);
/* Is PATH part of a copy of NAME that the system or another Python has? Installing a newer one before it is ordinary.
 */
bool pip_installed_is_same_project(struct pip_installed *installed, const char *name, const char *path);

/* A RECORD is trusted beyond the allowed places only if this file exists, which says that root wrote it. */
const char *pip_installed_mark(struct arena *a, const char *info, const char *record);

/* Does an __init__.py with this text do nothing but declare a namespace package? Distributions share those. */
bool pip_declares_namespace(const char *text);

#endif
