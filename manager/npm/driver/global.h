/*
 * A global package that is installed already stays as it is, where an install or an update would replace it, or a
 * dependency in it, only because that release is held.
 */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_GLOBAL_H
#define PKGWICKET_MANAGER_NPM_DRIVER_GLOBAL_H

#include "manager/npm/driver/own_rights.h"

/* Takes those that stay out of DRAFT, and notes them in FACTS. */
void npm_global_spare(struct job *job, struct step *draft, struct npm_facts *facts);

#endif
