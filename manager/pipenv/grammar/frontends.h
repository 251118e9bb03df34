/* pipenv's program. */
#ifndef PKGWICKET_MANAGER_PIPENV_GRAMMAR_FRONTENDS_H
#define PKGWICKET_MANAGER_PIPENV_GRAMMAR_FRONTENDS_H

#include "lib/command/recognise.h"

#define PIPENV_FETCHING_VERBS "install sync update upgrade lock uninstall clean"
#define PIPENV_SYSTEM_OPTION "--sy*"

extern const struct frontend pipenv_frontend;

#endif
