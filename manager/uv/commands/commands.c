#include "manager/uv/commands/commands.h"

#include "registry/pypi/names.h"

const struct manager_commands uv_commands = {
    .ecosystem = &pypi_ecosystem,
    .install[SCOPE_PROJECT] = "uv add --no-progress",
    .project_install_summary = "uv add",
};
