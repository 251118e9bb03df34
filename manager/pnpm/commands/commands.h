/* pnpm's part in the subcommands. */
#ifndef PKGWICKET_MANAGER_PNPM_COMMANDS_COMMANDS_H
#define PKGWICKET_MANAGER_PNPM_COMMANDS_COMMANDS_H

#include "cli/kit/manager_commands.h"

extern const struct manager_commands pnpm_commands;

#endif
