/* What npm has left in a stage, with each package traced to a tarball that the gate has given it. */
#ifndef PKGWICKET_MANAGER_NPM_ROOT_STAGED_H
#define PKGWICKET_MANAGER_NPM_ROOT_STAGED_H

#include "manager/npm/root/prefix.h"
#include "runner/root/places.h"
#include "runner/root/stage.h"

struct npm_package {
    const char *path;           /* within the stage */
    const char *required_as;    /* the name that it is required by */
    struct npm_package *parent; /* in whose node_modules it lies; NULL for a global package */
    struct npm_package *top;    /* the global package that it lies in, or is */
    struct origin_facts facts;  /* for a bundled one, what its package.json says */
    const struct json *manifest;
    const struct json *served; /* the service's entry for its tarball; NULL if it came inside another, or from git */
    bool bundled;              /* it came inside another package, or a script has added it */
    bool dropped;              /* it is, or lies in, an optional dependency whose script has failed */
    bool genuine;              /* it is the registry's package of the name that it is required by, beyond doubt */
    bool trusted;              /* its scripts are listed or approved */
    bool script_failed;        /* and it is back to how it was unpacked */
    const char *copy;          /* root's, of how it was unpacked; see manager/npm/root/loan.h */
    strv others_inside;        /* the paths within it of the packages that the copy leaves out */
    ino_t inode;
    struct findings findings;
};

struct npm_staged {
    struct job *job;
    const char *prefix; /* where it is all to go */
    const char *global_config;
    struct staged_tree tree;
    const struct json *served;
    VEC(struct npm_package *) packages; /* a parent comes before its children */
    struct table by_path;
};

/* Each is false after adding a stop. */

/* Lists the stage, or lists it again, and judges the packages that are new to it. */
MUST_USE bool npm_staged_read(struct npm_staged *staged);
/* The innermost package that PATH lies in or is, or NULL. */
struct npm_package *npm_staged_owner(const struct npm_staged *staged, const char *path);

/* A script's HOME, and what it has left there. */
typedef VEC(struct staged_tree) homev;

/* Runs the install scripts in npm's order, each in a sandbox of its own. Returns the exit status. */
int npm_scripts_run(struct stage *stage, struct npm_staged *staged, struct builder *builder, homev *homes);
/* Gives the caller what the scripts have downloaded into their cache directories. */
void npm_homes_deliver(struct job *job, homev homes);
/* Where a text file names the stage or a script's HOME, puts the real place. */
MUST_USE bool npm_relocate(struct npm_staged *staged, const struct staged_tree *tree, struct staged *entry,
                           homev homes);

/* Adds a stop for whatever is unsafe, or else adds the stage to COMMIT. */
MUST_USE bool npm_place(struct npm_staged *staged, struct commit *commit);
/* Does LINK lead to something in the global package that it lies in? */
bool npm_link_stays_inside(struct npm_staged *staged, const struct npm_package *top, const struct staged *link);
/* Plans to remove the global package REQUIRED_AS, with the links to it. */
void npm_remove(struct arena *a, const char *prefix, const char *required_as, struct commit *commit);

#endif
