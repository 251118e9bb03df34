/* Cargo.lock: its pins, and judging them. cargo downloads only what it pins, and checks each file against it. */
#ifndef PKGWICKET_MANAGER_CARGO_DRIVER_LOCK_H
#define PKGWICKET_MANAGER_CARGO_DRIVER_LOCK_H

#include "manager/cargo/driver/state.h"

/* An entry that is not one of the project's own packages. */
struct cargo_pin {
    const char *name; /* as it is written */
    const char *version, *source;
    const char *checksum; /* NULL for a repository's */
    const char *id;       /* differs from that of any other content, or any other registry's copy of it */
};
typedef VEC(struct cargo_pin) cargo_pinv;

/* None if there is no lockfile. One that cannot be read adds a stop. */
cargo_pinv cargo_lock_read(struct job *job);
strv cargo_lock_ids(struct arena *a, cargo_pinv pins);
cargo_pinv cargo_lock_without(struct arena *a, cargo_pinv pins, strv ids);
installedv cargo_lock_releases(struct arena *a, cargo_pinv pins);

/* Applies the policy's lists and the malware feed alone, which asks no registry. */
void cargo_lock_screen(struct job *job, cargo_pinv pins);
/* Applies every rule, but to vendored crates, which are the project's own files. */
void cargo_lock_judge(struct job *job, cargo_pinv pins);
/* Holds each repository that the manifests name, that nobody has approved and for which PINS have no commit. */
void cargo_lock_hold_unpinned_repositories(struct job *job, cargo_pinv pins);

#endif
