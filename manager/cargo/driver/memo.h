/*
 * What the gate remembers of a project, in cargo's home, so that a build with nothing new in it asks nobody. A release
 * only gets older, so one that has passed does so until the policy, a decision or the malware index changes. The files
 * are the caller's own, like the rest of that directory, and any of them may be lost.
 */
#ifndef PKGWICKET_MANAGER_CARGO_DRIVER_MEMO_H
#define PKGWICKET_MANAGER_CARGO_DRIVER_MEMO_H

#include "manager/cargo/driver/state.h"

/* Changes whenever a release that has passed may no longer do so. */
const char *cargo_memo_epoch(const struct job *job);

struct cargo_recall {
    bool is_resolved; /* the lockfile has been seen to fit the manifests and the configuration, as they are now */
    bool is_judged;   /* all of it has passed in this epoch */
};

/* For the state's manifest. It starts no process. */
struct cargo_recall cargo_memo_recall(const struct job *job);
void cargo_memo_note(const struct job *job, struct cargo_recall known);

/* The ids of the pins in the state's lockfile that have passed, and are in the log. */
struct cargo_admitted {
    strv ids;
    bool under_same_rules; /* the malware index apart */
};

struct cargo_admitted cargo_memo_admitted(const struct job *job);
void cargo_memo_admit(const struct job *job, strv ids);

#endif
