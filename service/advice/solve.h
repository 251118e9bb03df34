/*
 * Looks for releases that pass and can be installed together. It picks greedily, as the managers do. At a dead end it
 * notes which picks led there together, and starts again. It gives up when the catalog's time is over.
 */
#ifndef PKGWICKET_SERVICE_ADVICE_SOLVE_H
#define PKGWICKET_SERVICE_ADVICE_SOLVE_H

#include "service/advice/catalog.h"

/* How far a solution may depart from what was asked for. */
enum leeway {
    LEEWAY_NONE,    /* it must fit the range */
    LEEWAY_TYPED,   /* a range stands. A pin may become any release, and a tag an earlier one of its line */
    LEEWAY_PROJECT, /* as that, and a range that the project declares may widen within its line */
};

struct demand {
    struct package package; /* with `constraint`, it only limits what others ask for */
    enum leeway leeway;
    const struct pick *pick; /* set by solve(); NULL if the name is not in the registry */
};

typedef VEC(struct demand) demandv;

/* Which releases that do not pass a solution may have. With any but the first, those that stopped the request too. */
enum waiver {
    WAIVE_NOTHING,
    WAIVE_PINS,  /* a held release that something asks for exactly */
    WAIVE_HOLDS, /* any held release, where none that passes will do */
    WAIVE_ALL,   /* a refused one as well */
};

struct pick {
    const struct view *view;
    const struct release *release;
    const char *range;        /* that it was picked for */
    const struct pick *asker; /* NULL for a demand's */
    bool steered;             /* left to itself, the manager might fail before it comes to this release */
};

typedef VEC(const struct pick *) pickv;

/* True if there is a solution. PICKS then has its releases, which live in A. That must hold nothing else. */
MUST_USE bool solve(struct arena *a, struct catalog *catalog, demandv demands, enum waiver waiver, pickv *picks);

#endif
