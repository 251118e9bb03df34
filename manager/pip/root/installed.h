/* The distributions that a Python has already, and the removal of some of them. */
#ifndef PKGWICKET_MANAGER_PIP_ROOT_INSTALLED_H
#define PKGWICKET_MANAGER_PIP_ROOT_INSTALLED_H

#include "manager/pip/root/distribution.h"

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
/* Is PATH part of a copy of NAME that the system or another Python has? Shadowing that is ordinary. */
bool pip_installed_is_same_project(struct pip_installed *installed, const char *name, const char *path);

/* A RECORD is trusted beyond the allowed places only if this file exists, which says that root wrote it. */
const char *pip_installed_mark(struct arena *a, const char *info, const char *record);

#endif
