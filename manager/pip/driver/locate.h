/* Where a Python's packages go, for runner/job/survey.h. */
#ifndef PKGWICKET_MANAGER_PIP_DRIVER_LOCATE_H
#define PKGWICKET_MANAGER_PIP_DRIVER_LOCATE_H

#include "runner/job/job.h"

/* Watches all that PYTHON, which may be NULL, may install into. */
void python_watch(struct job *job, const char *python);
/* Watches a virtual environment, or any other prefix. PREFIX may be NULL. */
void python_watch_prefix(struct job *job, const char *prefix);

/* For struct driver. */
void pip_locate(struct job *job);
bool pip_removes(const struct step *step);

#endif
