#include "manager/pipenv/commands/commands.h"

#include "registry/pypi/names.h"

const struct manager_commands pipenv_commands = {
    .ecosystem = &pypi_ecosystem,
    .install[SCOPE_PROJECT] = "pipenv install",
    .lockfiles = "Pipfile.lock",
    .project_install_summary = "pipenv install",
};
