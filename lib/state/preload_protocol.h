/*
 * `pkgwicket setup --preload` has every program load a small library. Where that finds itself in a package manager, it
 * replaces the process with the gate, before any of the manager's code has run. The gate then starts the manager again,
 * with a variable that tells the library to leave it alone.
 */
#ifndef PKGWICKET_LIB_STATE_PRELOAD_PROTOCOL_H
#define PKGWICKET_LIB_STATE_PRELOAD_PROTOCOL_H

#include "lib/base/strv.h"

/* Set-up copies the library here. No package owns this directory, so no upgrade or removal takes the library away. */
#define PRELOAD_DIRECTORY "/usr/lib/pkgwicket-preload"
/* The library runs this link to `pkgwicket` under the name PRELOAD_PROGRAM, with the manager's words as arguments. */
#define PRELOAD_GATE PRELOAD_DIRECTORY "/gate"
#define PRELOAD_PROGRAM "preloaded"

/* "SCOPE:PID:MANAGER". It counts only while that process of the gate's lasts. An empty MANAGER stands for all. */
#define PRELOAD_PASS "PKGWICKET_GATED"

enum preload_scope {
    PRELOAD_SELF = 's',     /* the process itself, which has become the manager */
    PRELOAD_CHILDREN = 'c', /* those that it starts, and not theirs */
    PRELOAD_TREE = 't',     /* whatever inherits the variable */
};

/* Puts this process's pass into ENV, if the library is set up. MANAGER may be NULL. */
void preload_pass_give(struct arena *a, strv *env, enum preload_scope scope, const char *manager);

#endif
