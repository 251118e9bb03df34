/* What the subcommands know of PDM. */
#ifndef PKGWICKET_MANAGER_PDM_COMMANDS_COMMANDS_H
#define PKGWICKET_MANAGER_PDM_COMMANDS_COMMANDS_H

#include "cli/kit/manager_commands.h"

extern const struct manager_commands pdm_commands;

#endif
