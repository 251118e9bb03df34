/* The project that a yarn command works on, and what its manifests and lockfile would have yarn install. */
#ifndef PKGWICKET_MANAGER_YARN_DRIVER_PROJECT_H
#define PKGWICKET_MANAGER_YARN_DRIVER_PROJECT_H

#include "manager/yarn/driver/state.h"

/* Sets the state's directory. */
void yarn_project_enter(const struct job *job, struct yarn_state *state);
/* Sets its root and modules, once the version is known. */
void yarn_project_find(const struct job *job, struct yarn_state *state);
/* Where the project's packages may be, for yarn_reader. */
strv yarn_project_places(struct arena *a, const struct yarn_state *state);
/* Sets the rest, and adds the project's foreign dependencies to DRAFT's packages. */
void yarn_project_read(struct job *job, struct step *draft, struct yarn_state *state);

#endif
