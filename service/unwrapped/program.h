/* How the index knows a manager by its requests and its command line. Each protocol has a table of these. */
#ifndef PKGWICKET_SERVICE_UNWRAPPED_PROGRAM_H
#define PKGWICKET_SERVICE_UNWRAPPED_PROGRAM_H

#include <stdbool.h>

/* Each text is a list for text_among(). Those after `agents` may be NULL. */
struct program {
    const char *names;        /* its own, or its script's. NULL ends the table */
    const char *agents;       /* the User-Agents that it sends, or that the managers send which it starts */
    const char *interpreters; /* what may come before its name */

    /* Its verbs. Any other only looks. */
    const char *installs;
    const char *runs;      /* these install a program and start it, so they may never end */
    const char *downloads; /* these fetch files, and install none */
    const char *groups;    /* these are followed by another verb */
    bool needs_group;      /* only the verbs in those use the index */
    const char *verb_header;

    const char *dry_options; /* with one of these it only looks */
    const char *url_options; /* with one of these it writes down where its files came from */
    const char *directory_options, *interpreter_options; /* their value is where it installs; for what */
    bool targets_interpreter; /* without the latter, it installs for the interpreter that runs it */

    const char *own_packages; /* it looks these up unasked, to see whether it is out of date */
    bool hangs_up_early;      /* it closes its connections a while before it ends */
};

#endif
