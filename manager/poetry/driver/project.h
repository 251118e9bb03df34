/* What the gate reads of a Poetry project. Poetry reads it again, and its adapter has the last word. */
#ifndef PKGWICKET_MANAGER_POETRY_DRIVER_PROJECT_H
#define PKGWICKET_MANAGER_POETRY_DRIVER_PROJECT_H

#include "runner/job/advice.h"

/* NULL without a project. */
const char *poetry_project_directory(const struct job *job);
/* Adds the project's sources to DRAFT's indexes, and offers the caller's logins for them. */
void poetry_project_add_sources(struct job *job, struct step *draft);
/* For `pkgwicket check`, which starts no Poetry to say what it would install. */
void poetry_project_add_lock(struct job *job, struct step *draft);

/* For struct driver. */
void poetry_project_read_pins(struct job *job, struct project_pins *pins);
const char *poetry_project_repin_command(const struct job *job, const struct repinning *repinning);

#endif
