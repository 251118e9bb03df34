/* Judges the requirements that a command names, unless uv has nothing to do for them. uv is asked, offline. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_NEEDS_H
#define PKGWICKET_MANAGER_UV_DRIVER_NEEDS_H

#include "runner/job/job.h"

/* Takes the URLs and repositories whose marker is false out of DRAFT. uv fetches the others without the gate. */
void uv_needs_drop_unused(struct job *job, struct step *draft);
bool uv_needs_judge(struct job *job);
/* Takes back the holds on what is installed already. A refusal stays. */
void uv_needs_excuse_installed(struct job *job);

#endif
