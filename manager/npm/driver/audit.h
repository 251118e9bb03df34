/* `npm audit fix` says that there is no fix when the index hides it. This finds such fixes, and adds their holds. */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_AUDIT_H
#define PKGWICKET_MANAGER_NPM_DRIVER_AUDIT_H

#include "manager/npm/driver/own_rights.h"

void npm_audit_find_held_fixes(struct job *job, const struct npm_facts *facts);

#endif
