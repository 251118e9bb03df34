/*
 * Runs a dependency's install script or build in the sandbox, where the manager has the caller's own rights. A program
 * that the manager starts instead of that code calls this, so there is no job.
 */
#ifndef PKGWICKET_RUNNER_JOB_CONFINE_CONFINE_H
#define PKGWICKET_RUNNER_JOB_CONFINE_CONFINE_H

#include "lib/os/warden.h"

struct confined {
    strv argv;           /* the first word is a path */
    strv env;            /* all that the manager gave it */
    const char *package; /* its name */
    bool trusted;        /* it gets the network, and a cache that lasts */

    const char *variables; /* those of ENV that this kind of code needs, for confine_variables() */
    strv assigned;         /* these are set whatever ENV has */
    strv toolchain; /* programs and directories that it needs: each is readable, with what is installed beside it */
    strv projects;  /* like HOME, these are hidden wherever they lie */

    /* With the paths that are particular to it. A private HOME and TMPDIR are added. */
    struct sandbox sandbox;
    struct warden_watch watch;
};

struct confined_outcome {
    int status;
    bool interrupted;   /* a signal asked this process to end, and is still blocked */
    const char *output; /* its end. All of it has been passed on */
};

/* Everything that the code has started has ended on return. */
struct confined_outcome confine_run(struct arena *a, const struct confined *confined);

#endif
