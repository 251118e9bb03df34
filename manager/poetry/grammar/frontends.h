/* The program through which Poetry is used. */
#ifndef PKGWICKET_MANAGER_POETRY_GRAMMAR_FRONTENDS_H
#define PKGWICKET_MANAGER_POETRY_GRAMMAR_FRONTENDS_H

#include "lib/command/recognise.h"

extern const struct frontend poetry_frontend;

/* Does it run a program of the caller's choice? */
bool poetry_runs_program(strv args);

#endif
