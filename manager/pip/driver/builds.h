/*
 * Puts the source builds of a Python manager with the caller's own rights in the sandbox. The manager gets the library
 * of lib/state/watch_protocol.h, which hands each build to a side program of the manager's driver.
 */
#ifndef PKGWICKET_MANAGER_PIP_DRIVER_BUILDS_H
#define PKGWICKET_MANAGER_PIP_DRIVER_BUILDS_H

#include "runner/job/confine/confine.h"
#include "runner/job/job.h"

struct build_watch {
    const char *program; /* that side program's name */
    strv places;
    const char *manager; /* or NULL */
};

/* Changes the job's environment. The job must be open. False after adding a stop. */
MUST_USE bool python_builds_watch(struct job *job, struct build_watch watch);
/* The value of WATCH_FACTS, which python_build_run() needs. */
const char *python_builds_facts(struct job *job);

/* What the side program has found out about one of the build's processes. */
struct python_build {
    strv argv, env;
    const char *name;   /* of the package, or NULL */
    const char *source; /* the directory that it was unpacked into; NULL if this is no such place */
    bool is_foreign;    /* it comes from a URL or a repository, which the gate lets through only if approved */
    strv readable, writable;
};

/* Returns the exit status. */
int python_build_run(struct arena *a, const struct python_build *build);
/* DIRECTORY without links if it is empty, as one is that the manager has just made for a build's output; or NULL. */
const char *python_build_fresh_directory(struct arena *a, const char *directory);

#endif
