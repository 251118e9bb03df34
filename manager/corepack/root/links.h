/*
 * `sudo corepack enable` and `disable`. Root runs no Node: it makes or removes links itself. Their names are a fixed
 * list, they lie beside the machine's own corepack, and they lead to its shims. Nothing else is replaced or removed.
 */
#ifndef PKGWICKET_MANAGER_COREPACK_ROOT_LINKS_H
#define PKGWICKET_MANAGER_COREPACK_ROOT_LINKS_H

#include "runner/job/job.h"

/* Makes the order, and refuses it unless all of it can be carried out. */
void corepack_links_judge(struct job *job);
/* Returns the exit status. */
int corepack_links_change(struct job *job);

#endif
