/* yarn in the install tool and `bake`. */
#ifndef PKGWICKET_MANAGER_YARN_COMMANDS_COMMANDS_H
#define PKGWICKET_MANAGER_YARN_COMMANDS_COMMANDS_H

#include "cli/kit/manager_commands.h"

extern const struct manager_commands yarn_commands;

#endif
