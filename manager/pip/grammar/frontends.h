/* The programs through which pip is used. */
#ifndef PKGWICKET_MANAGER_PIP_GRAMMAR_FRONTENDS_H
#define PKGWICKET_MANAGER_PIP_GRAMMAR_FRONTENDS_H

#include "lib/command/recognise.h"

extern const struct frontend pip_frontend;
extern const struct interpreter python_interpreter;

#endif
