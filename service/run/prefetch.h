/*
 * Managers ask for a tree one level at a time, or one package at a time. The service walks the same tree ahead of
 * them. What it finds is only a guess at what they will ask for, and decides nothing.
 */
#ifndef PKGWICKET_SERVICE_RUN_PREFETCH_H
#define PKGWICKET_SERVICE_RUN_PREFETCH_H

#include "service/run/run.h"

/* Something that the run's manager is likely to ask for. */
struct guess {
    const struct protocol *protocol;
    const char *registry; /* NULL for the run's own */
    const char *name, *range;
    bool shallow; /* its dependencies are not worth a guess */
};

/* Loads the name, and what its best release for the range depends on, in the background. GUESS is copied. */
void prefetch_start(struct run *run, struct guess guess);

#endif
