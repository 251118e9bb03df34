/* The programs through which bun is used. */
#ifndef PKGWICKET_MANAGER_BUN_GRAMMAR_FRONTENDS_H
#define PKGWICKET_MANAGER_BUN_GRAMMAR_FRONTENDS_H

#include "lib/command/recognise.h"

/* The verbs that may change what is installed. The last two do so only with some words after them. */
#define BUN_VERBS                                                                                                      \
    "install i ci add a update remove rm uninstall r link unlink patch patch-commit dedupe prune init x create c "     \
    "upgrade pm audit"

extern const struct frontend bun_frontend, bunx_frontend;

#endif
