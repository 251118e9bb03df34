/* The program through which pipx is used. */
#ifndef PKGWICKET_MANAGER_PIPX_GRAMMAR_FRONTENDS_H
#define PKGWICKET_MANAGER_PIPX_GRAMMAR_FRONTENDS_H

#include "lib/command/recognise.h"

extern const struct frontend pipx_frontend;

#endif
