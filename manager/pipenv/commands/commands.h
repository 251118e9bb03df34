/* What the subcommands know of pipenv. */
#ifndef PKGWICKET_MANAGER_PIPENV_COMMANDS_COMMANDS_H
#define PKGWICKET_MANAGER_PIPENV_COMMANDS_COMMANDS_H

#include "cli/kit/manager_commands.h"

extern const struct manager_commands pipenv_commands;

#endif
