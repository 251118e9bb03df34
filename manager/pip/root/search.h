/* Looks on the disk for the files that a Python would import a module from. */
#ifndef PKGWICKET_MANAGER_PIP_ROOT_SEARCH_H
#define PKGWICKET_MANAGER_PIP_ROOT_SEARCH_H

#include "manager/pip/root/staged.h"

#define AT_START "would run whenever Python starts"

struct search {
    struct pip_staged *staged;
    struct pip_installed *installed;
    struct arena *arena;
    strv roots;         /* every directory that modules are imported from */
    struct table forms; /* for each directory that has been listed, its modules' files by the module's name */
    struct table taken; /* the staged file that provides each module */
};

/* The name that a file is imported by, or NULL. */
const char *search_module_name(struct arena *a, const char *file);
/* The files and directories in DIRECTORY that NAME could be imported from. */
strv search_forms(struct search *s, const char *directory, const char *name);
/* What makes FORM a module that stays: the file itself, a package's __init__, or a file of a namespace package. */
const char *search_evidence(struct search *s, const char *form);

#endif
