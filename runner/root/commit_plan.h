/* Works out the steps of a commit from what it asks for and what is on the disk. It changes nothing. */
#ifndef PKGWICKET_RUNNER_ROOT_COMMIT_PLAN_H
#define PKGWICKET_RUNNER_ROOT_COMMIT_PLAN_H

#include "runner/root/changes.h"
#include "runner/root/commit.h"

/* One thing to make before the decision. Without an entry, a directory. */
struct commit_copy {
    const char *path;
    const struct staged *entry;
};

struct commit_steps {
    VEC(struct commit_copy) copies; /* a directory comes before what it holds */
    changev changes;                /* after the decision: the removals, and then the moves */
};

/* STEPS starts zeroed, and lives in A. */
MUST_USE bool commit_plan(struct arena *a, const struct commit *commit, struct commit_steps *steps,
                          struct error *error);

#endif
