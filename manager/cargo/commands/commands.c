#include "manager/cargo/commands/commands.h"

#include "registry/crates/names.h"

static const struct ecosystem_help help = {
    .purpose = "Rust",
    .example = "serde@1",
    .registry = "crates.io",
};

static bool
installs_globally(strv typed)
{
    return strv_has(typed, "install");
}

const struct manager_commands cargo_commands = {
    .ecosystem = &crates_ecosystem,
    .help = &help,
    .install[SCOPE_PROJECT] = "cargo add",
    .lockfiles = "Cargo.lock",
    .recipe[SCOPE_MACHINE] = "cargo install",
    /* cargo fills its cache only for a project. */
    .recipe[SCOPE_PROJECT] =
        "sh -c 'cd \"$(mktemp -d)\" && cargo init --vcs none --name bake && cargo add \"$@\" && cargo fetch' sh",
    .installs_globally = installs_globally,
};
