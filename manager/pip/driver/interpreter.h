/*
 * What the files around it tell of the Python that a job's pip runs in. Nothing is started, so this is a guess: use it
 * only where pip and the index still have the last word.
 */
#ifndef PKGWICKET_MANAGER_PIP_DRIVER_INTERPRETER_H
#define PKGWICKET_MANAGER_PIP_DRIVER_INTERPRETER_H

#include "runner/job/job.h"

/* NULL if it cannot be told, as behind a shim. */
const char *interpreter_program(struct job *job);
/* Patterns for the directories that any PYTHON, or a script beside it, may install into. */
strv interpreter_site_patterns(struct job *job, const char *python);
/* The variables of environment markers that are known, as NAME=VALUE. */
strv interpreter_markers(struct job *job);
/* The directories in which it may find installed packages. For an elevated step, none is the caller's. */
strv interpreter_sites(struct job *job);

#endif
