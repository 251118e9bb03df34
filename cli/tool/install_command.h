/* The command that the install tool runs for a request, and the tool's own limits. */
#ifndef PKGWICKET_CLI_TOOL_INSTALL_COMMAND_H
#define PKGWICKET_CLI_TOOL_INSTALL_COMMAND_H

#include "cli/api.h"

struct verdict install_screen(struct arena *a, const struct api_install *install);
/* Does root install it? */
bool install_is_for_machine(const struct api_install *install);
/* Where no manager fits, these words only stand for the request in the log. */
strv install_command(struct arena *a, const struct api_install *install);

#endif
