/*
 * Follows a connection of a manager that was started past the wrappers, so that its run gets a record. Each function
 * that takes an exchange does nothing for one that an entry point's run has made: that run has its own record.
 */
#ifndef PKGWICKET_SERVICE_UNWRAPPED_VISIT_H
#define PKGWICKET_SERVICE_UNWRAPPED_VISIT_H

#include "service/index/exchange.h"

/* X is the connection's first request. The visit is the caller's until visit_close(). */
struct visit *visit_open(struct exchange *x);
void visit_close(struct visit *visit);

/* Around each request. The first gives the refusal for an install that could not be recorded, or ALLOW. */
struct verdict visit_begin(struct exchange *x);
void visit_end(struct exchange *x);

/* Comes before the answer, whether or not the registry has the name. */
void visit_note_listing(struct exchange *x, const struct view *view);
void visit_note_file(struct exchange *x, const struct view *view, const struct release *release);
/* The manager says that its tree has this release. VIEW may be NULL. Several threads may call this at once. */
void visit_note_audited(struct exchange *x, const struct ecosystem *ecosystem, const char *name, const char *version,
                        const struct view *view);
/* For exchange_note_stop(). It files a hold too, and returns the verdict as it then stands. */
struct verdict visit_note_stop(struct exchange *x, struct verdict verdict);
/* For exchange_lets_through(). */
void visit_note_waived(struct exchange *x, struct verdict verdict);

/* May the command install or download something? */
bool visit_fetches(struct exchange *x);
/* Is it known to do so, and to keep no file's URL? Its files can then be listed at the gate, which sees each one. */
bool visit_takes_gate_urls(struct exchange *x);

#endif
