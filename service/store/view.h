/* A project as the rules see it: which releases pass, and what to say about a request for one. */
#ifndef PKGWICKET_SERVICE_STORE_VIEW_H
#define PKGWICKET_SERVICE_STORE_VIEW_H

#include "lib/policy/release.h"
#include "service/store/project.h"

struct view {
    struct arena *arena;
    struct snapshot *snapshot;
    const struct project *project;
    struct facts facts;         /* what all its releases share */
    strv decided;               /* the versions that a person has decided something about */
    struct standing *standings; /* one for each release */
};

/* VIEW_TYPED: someone wrote the name, so it may be a slip. VIEW_EXEMPT: every release passes. */
enum { VIEW_TYPED = 1, VIEW_EXEMPT = 2 };

struct view view_open(struct arena *a, struct snapshot *snapshot, const struct project *project,
                      const struct registry *registry, unsigned flags);
bool view_passes(const struct view *view, const struct release *release);
/* Why the release does not pass, or ALLOW. */
struct verdict view_verdict(const struct view *view, const struct release *release);
enum build_right view_build_right(const struct view *view, const struct release *release, bool has_sandbox);
/* The hold that observe mode waived, or ALLOW. */
struct verdict view_observed(const struct view *view, const struct release *release);
/* Why the project has no releases, or ALLOW if it has. VERSION, which may be NULL, is the one that was asked for. */
struct verdict view_absence(const struct view *view, const char *version);

enum view_filter { VIEW_ANY, VIEW_PASSING, VIEW_HIDDEN, VIEW_PASSING_PREBUILT };

/* What the manager would take for RANGE (versions, a tag, or ""), of the releases that FILTER admits; or NULL. */
const struct release *view_best(const struct view *view, const char *range, enum view_filter filter);
/* A release of VERSION, one that passes if there is one; or NULL. */
const struct release *view_find(const struct view *view, const char *version);

/* For a protocol's choose(). */
bool view_admits(const struct view *view, const struct release *release, enum view_filter filter);
/* The best release that fits RANGE and is not above CEILING, which may be NULL. */
const struct release *view_newest(const struct view *view, const char *range, const char *ceiling,
                                  enum view_filter filter);

/*
 * A release that was let through in spite of its age brings along what it pins to releases of its own day: the
 * platform packages of esbuild, or pydantic's core. This notes those of the view's releases.
 */
void companions_note(const struct view *view);
bool companions_any(const struct snapshot *snapshot);
bool companions_include(const struct snapshot *snapshot, const struct facts *facts);

#endif
