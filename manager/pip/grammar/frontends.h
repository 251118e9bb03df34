/* The programs through which pip is used. */
#ifndef PKGWICKET_MANAGER_PIP_GRAMMAR_FRONTENDS_H
#define PKGWICKET_MANAGER_PIP_GRAMMAR_FRONTENDS_H

#include "lib/command/recognise.h"

/* Tells the lines in sitecustomize.py that the gate has started this manager, so they must not hand it over again. */
#define PYTHON_HANDED_OVER "PKGWICKET_HANDED_OVER"

extern const struct frontend pip_frontend;
extern const struct interpreter python_interpreter;

#endif
