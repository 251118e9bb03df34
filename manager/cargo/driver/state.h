/* What the parts of cargo's driver share about one job. */
#ifndef PKGWICKET_MANAGER_CARGO_DRIVER_STATE_H
#define PKGWICKET_MANAGER_CARGO_DRIVER_STATE_H

#include "manager/cargo/grammar/grammar.h"
#include "manager/cargo/grammar/sources.h"
#include "runner/job/advice.h"

struct cargo_manifest {
    const char *path;
    const struct json *toml; /* NULL if it cannot be read, which cargo will report */
};

struct cargo_state {
    enum cargo_kind kind;
    const char *home;
    const char *config_root; /* cargo reads the configuration of this directory, and of those above */
    struct cargo_config config;

    /* The project, if the command has one. */
    const char *manifest; /* the one that the command starts from */
    const char *lock;
    VEC(struct cargo_manifest) manifests; /* the workspace's root first, then members and path dependencies */
    strv watched;                         /* globs for the files that decide what the lockfile must pin */
    bool is_resolved;                     /* the lockfile is known to fit them */
};

static inline struct cargo_state *
cargo_state(const struct job *job)
{
    return job->state;
}

#endif
