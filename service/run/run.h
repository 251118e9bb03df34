/*
 * What the service remembers about one install: whose it is, which projects its manager has seen, and what was
 * stopped. A connection to the fixed port without a token is a run of its own, which logs each stop at once.
 */
#ifndef PKGWICKET_SERVICE_RUN_RUN_H
#define PKGWICKET_SERVICE_RUN_RUN_H

#include "service/store/view.h"

#include <pthread.h>

struct run_options {
    bool elevated;  /* every file goes through the gate, which reads each wheel's requirements first */
    bool sandboxed; /* the runner can build a source distribution in a sandbox */
    bool locking;   /* a lockfile is being written, so files keep the registry's addresses */
    bool anonymous;
};

struct run {
    struct arena arena;
    pthread_mutex_t mutex; /* guards the arena and all that follows the options */
    int holders;
    struct run *next;

    const char *token;
    uid_t uid;
    struct run_options options;
    const char *npm_registry; /* a source that the command named in the upstream's place */

    struct table projects;      /* by registry and name */
    VEC(struct project *) held; /* the same, to release them */
    VEC(struct project *) served;
    struct table prefetched;
    verdictv stops;  /* what the index refused */
    verdictv issued; /* the holds that the service itself has worded for this run */
    struct json *fetched;
    struct staging *staging; /* registry/pypi/service/staging.h's */
    bool broken, ended;
};

struct run *run_start(uid_t uid, struct run_options options);
/* The run with this token, which the caller releases; or NULL. */
struct run *run_find(const char *token);
void run_hold(struct run *run);
void run_release(struct run *run);
/* Ends its prefetching, and releases it. */
void run_end(struct run *run);

/* The run keeps the project, so that one install sees one state of the registry. */
struct view run_view(struct arena *a, struct run *run, struct snapshot *snapshot, const struct ecosystem *ecosystem,
                     const struct registry *registry, const char *name, unsigned flags);
enum { RUN_WHOLE = 0x100, RUN_SERVED = 0x200 }; /* more flags: with all of npm's fields; the manager has asked for it */
bool run_has_seen(struct run *run, const struct ecosystem *ecosystem, const struct registry *registry,
                  const char *name);
const struct registry *run_registry(struct run *run, const struct policy *policy, const struct ecosystem *ecosystem,
                                    const char *name);

/* Notes that the index has refused something. After an outage the run is broken, and gets nothing more. */
struct verdict run_stop(struct arena *a, struct run *run, const struct snapshot *snapshot, struct verdict verdict);
/* The outage that broke it, or ALLOW. */
struct verdict run_outage(struct run *run);
void run_issue(struct run *run, struct verdict verdict);
/* Puts the service's own wording in the place of a hold that a client reports, if it has one. */
bool run_issued(struct arena *a, struct run *run, struct verdict *verdict);
/* Notes a package that the manager has been given. ITEM has its name, its version and what else is known of it. */
void run_fetched(struct run *run, const struct json *item);

/* Something that the run's manager is likely to ask for. */
struct guess {
    const struct ecosystem *ecosystem;
    const char *registry; /* NULL for the run's own */
    const char *name, *range;
    bool shallow; /* its dependencies are not worth a guess */
};

/* Loads the name, and what its best release for the range depends on, in the background. */
void run_prefetch(struct run *run, struct guess guess);

#endif
