/*
 * pkgwicket-watch.so is preloaded into a manager that has no setting for how it starts a dependency's build. Where a
 * process starts in a directory in which the manager unpacks such builds, the library replaces it with a program of the
 * gate's, before any of its own code has run. These variables instruct it.
 */
#ifndef PKGWICKET_LIB_STATE_WATCH_PROTOCOL_H
#define PKGWICKET_LIB_STATE_WATCH_PROTOCOL_H

#define WATCH_PLACES "PKGWICKET_WATCH_PLACES"   /* patterns for fnmatch(), one on each line */
#define WATCH_PROGRAM "PKGWICKET_WATCH_PROGRAM" /* gets the process's words as its arguments */
#define WATCH_FACTS "PKGWICKET_WATCH_FACTS"     /* what that program needs to know of the run */
#define WATCH_PRELOAD "PKGWICKET_WATCH_PRELOAD" /* the caller's own LD_PRELOAD, if there is one */
/* A pattern for the manager's name, if it runs programs of the caller's. The library then leaves those. */
#define WATCH_MANAGER "PKGWICKET_WATCH_MANAGER"
#define WATCH_SEEN "PKGWICKET_WATCH_SEEN" /* set by the library: this process descends from that manager */
/*
 * A file that exists. As the library leaves a program, it appends the paths that match the pattern WATCH_LISTED within
 * each temporary directory on PATH, one on each line.
 */
#define WATCH_LISTING "PKGWICKET_WATCH_LISTING"
#define WATCH_LISTED "PKGWICKET_WATCH_LISTED"

#endif
