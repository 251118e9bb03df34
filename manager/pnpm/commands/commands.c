#include "manager/pnpm/commands/commands.h"

#include "registry/npm/names.h"

const struct manager_commands pnpm_commands = {
    .ecosystem = &npm_ecosystem,
    .install[SCOPE_PROJECT] = "pnpm add --ignore-workspace-root-check",
    .lockfiles = "pnpm-lock.yaml pnpm-workspace.yaml",
};
