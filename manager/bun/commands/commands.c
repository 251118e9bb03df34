#include "manager/bun/commands/commands.h"

#include "registry/npm/names.h"

const struct manager_commands bun_commands = {
    .ecosystem = &npm_ecosystem,
    .install[SCOPE_PROJECT] = "bun add",
    .lockfiles = "bun.lock bun.lockb",
};
