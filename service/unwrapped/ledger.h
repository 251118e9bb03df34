/*
 * For service/unwrapped alone: the fixed port's connections that are open or not yet recorded, and the commands that
 * they may belong to. All of it needs the ledger's lock.
 */
#ifndef PKGWICKET_SERVICE_UNWRAPPED_LEDGER_H
#define PKGWICKET_SERVICE_UNWRAPPED_LEDGER_H

#include "service/unwrapped/notes.h"
#include "service/unwrapped/running.h"

#include <pthread.h>

/* A command that is some visit's candidate. */
struct watched {
    struct arena arena;
    struct watched *next;
    struct running_command command;
    int fd; /* from process_watch() */
    int holders;
    bool ended;
};

/* One connection. */
struct visit {
    struct arena arena;
    struct visit *next;
    uid_t uid;
    const char *agent;
    const struct program *program; /* the one that has that User-Agent, or NULL */
    enum purpose stated;
    bool admitted; /* the user's quota had room for an install */

    VEC(struct watched *) candidates; /* the newest first */
    struct watched *named;            /* the only one that names a package which was asked for here; or NULL */
    struct notes notes;

    bool served;         /* its thread has not left yet */
    int fd;              /* a copy of the connection's until then; or -1 */
    bool busy;           /* a request is being answered */
    long long active_ms; /* when the last one was */
    long long closed_ms; /* 0 while it is open */
    bool hung_up;        /* it was the client that closed it */
    bool recorded;       /* for good: its thread is only finishing an answer that nobody reads */
};

struct ledger {
    pthread_mutex_t mutex;
    struct visit *visits;
    struct watched *watched;
};

extern struct ledger ledger;

#define EACH_VISIT(v) for (struct visit *v = ledger.visits; (v); (v) = (v)->next)
#define EACH_WATCHED(w) for (struct watched *w = ledger.watched; (w); (w) = (w)->next)

/* A new visit, which is in the ledger. It copies FD and CANDIDATES. */
struct visit *ledger_add(int fd, uid_t uid, runningv candidates);
/* Looks whether the client has hung up. */
void ledger_check(struct visit *visit);
bool ledger_is_candidate(const struct visit *visit, const struct watched *watched);
/* The candidate that is named, or else the newest; or NULL. */
struct watched *ledger_likeliest(const struct visit *visit);
/* From now on WATCHED is no visit's candidate. */
void ledger_rule_out(struct watched *watched);
/* Frees the visits that are over and have no notes, and the commands that are then nobody's candidate. */
void ledger_sweep(void);
/* The memory that the user's closed connections take. */
size_t ledger_bytes_waiting(uid_t uid);

#endif
