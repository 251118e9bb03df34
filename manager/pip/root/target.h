/* The Python that a staged install is for: where its packages go, and where else it finds modules. */
#ifndef PKGWICKET_MANAGER_PIP_ROOT_TARGET_H
#define PKGWICKET_MANAGER_PIP_ROOT_TARGET_H

#include "runner/root/stage.h"

struct pip_target {
    const char *python; /* as the first line of its scripts names it */
    const char *prefix, *site, *bin;
    strv path; /* sys.path, without what .pth files add */
    strv builtins;
    bool externally_managed;

    const char *staged_site; /* within a stage, such as lib/python3.11/site-packages */
};

/* Asks the Python, as the build user, and checks its answer. False after adding a stop. */
MUST_USE bool pip_target_find(struct stage *stage, struct pip_target *target);
/* Runs manager/pip/root/stage_helper.py with WORDS. It may write to WRITABLE, if given. NULL after adding a stop. */
const char *pip_target_chore(struct stage *stage, const char *python, strv words, const char *writable);

/* The directories of PATH that hold installed packages. */
strv pip_target_sites(struct arena *a, const struct pip_target *target);
/* Where a file of the stage belongs. */
const char *pip_target_place(struct arena *a, const struct pip_target *target, const char *staged);
/* Is PATH in one of the places that any package may use? */
bool pip_target_allows(const struct pip_target *target, const char *path);

#endif
