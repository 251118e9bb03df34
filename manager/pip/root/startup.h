/* The files that Python reads at the top of a site directory when it starts: .pth and .start files. */
#ifndef PKGWICKET_MANAGER_PIP_ROOT_STARTUP_H
#define PKGWICKET_MANAGER_PIP_ROOT_STARTUP_H

#include "manager/pip/root/search.h"

/* Reports the staged ones that are unsafe, and adds the directories that they and the installed ones name to the roots.
 */
void pip_inspect_startup(struct search *s);

#endif
