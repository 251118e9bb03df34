#include "manager/poetry/commands/commands.h"

#include "registry/pypi/names.h"

const struct manager_commands poetry_commands = {
    .ecosystem = &pypi_ecosystem,
    .install[SCOPE_PROJECT] = "poetry add --no-interaction --no-ansi",
    .lockfiles = "poetry.lock",
    .project_install_summary = "poetry add",
};
