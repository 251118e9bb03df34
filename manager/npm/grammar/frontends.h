/* The programs through which npm is used. */
#ifndef PKGWICKET_MANAGER_NPM_GRAMMAR_FRONTENDS_H
#define PKGWICKET_MANAGER_NPM_GRAMMAR_FRONTENDS_H

#include "lib/command/recognise.h"

extern const struct frontend npm_frontend, npx_frontend;
extern const struct interpreter node_interpreter;

#endif
