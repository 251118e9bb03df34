/* Where uv's packages go, for runner/job/survey.h. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_LOCATE_H
#define PKGWICKET_MANAGER_UV_DRIVER_LOCATE_H

#include "runner/job/job.h"

/* For struct driver. */
void uv_locate(struct job *job);
bool uv_removes(const struct step *step);

/* Once builds are watched: has the program that uv runs list its temporary environments as it starts. */
void uv_locate_ask_for_temporary(struct job *job);
/* After uv has ended: adds what was in them. */
void uv_locate_temporary(struct job *job);

#endif
