/*
 * Checks what a script has left, as npm is not confined and goes on working there. It follows a link to set a program's
 * mode, empties a node_modules that is a link, and goes by package.json in deciding what a package is.
 */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_SCRIPT_AUDIT_H
#define PKGWICKET_MANAGER_NPM_DRIVER_SCRIPT_AUDIT_H

#include "manager/npm/driver/script_place.h"

/* What must be the same before and after a script. */
const char *script_audit_identity(struct arena *a, const struct script_place *place);
/* A sentence on a link in the package that npm must not follow, or NULL. Unless MADE_MODULES, node_modules is left out.
 */
const char *script_audit_links(struct arena *a, const struct script_place *place, bool made_modules);

#endif
