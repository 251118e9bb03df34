#include "manager/pdm/commands/commands.h"

#include "registry/pypi/names.h"

const struct manager_commands pdm_commands = {
    .ecosystem = &pypi_ecosystem,
    .install[SCOPE_PROJECT] = "pdm add",
    .lockfiles = "pdm.lock",
    .project_install_summary = "pdm add",
};
