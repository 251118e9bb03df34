/* A project's Cargo.toml files: which there are, and what they take from elsewhere than the registry. */
#ifndef PKGWICKET_MANAGER_CARGO_DRIVER_MANIFESTS_H
#define PKGWICKET_MANAGER_CARGO_DRIVER_MANIFESTS_H

#include "manager/cargo/driver/state.h"

/* One entry of a table of dependencies. */
struct cargo_dependency {
    const struct cargo_manifest *manifest;
    const char *table;       /* its name; NULL for a patch or a replacement */
    const struct json *spec; /* a requirement or a table; the workspace's, if it is inherited */
    const char *name;        /* of the crate, as it is written */
    const char *directory;   /* that its path starts from */
    bool is_plain;           /* neither inherited, nor renamed, nor for one platform */
};
typedef VEC(struct cargo_dependency) cargo_dependencyv;

/* The manifest that the command names, or the nearest one; or NULL. */
const char *cargo_manifests_start(const struct job *job);
/* Fills in the state's manifests, what it watches, and its lockfile's path. False if there is no workspace. */
bool cargo_manifests_read(struct job *job);
cargo_dependencyv cargo_manifests_dependencies(const struct job *job);
/* Has the project a package of this normal name, or does it say where else that comes from? */
bool cargo_manifests_provide(const struct job *job, const char *name);

#endif
