/* From version 11 on, `pnpm run` first installs what is missing. The gate has that done as an install of its own. */
#ifndef PKGWICKET_MANAGER_PNPM_DRIVER_STALE_H
#define PKGWICKET_MANAGER_PNPM_DRIVER_STALE_H

#include "runner/job/job.h"

/* For a driver's prepare_script(). */
int pnpm_stale_install(struct job *job);
/* After an install in ROOT that has succeeded. */
void pnpm_stale_mark_fresh(struct arena *a, const char *root);

#endif
