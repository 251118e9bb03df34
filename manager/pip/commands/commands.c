#include "manager/pip/commands/commands.h"

#include "registry/pypi/names.h"

static const struct ecosystem_help help = {
    .purpose = "Python",
    .example = "httpx==0.28.1",
    .registry = "PyPI",
    .popular_source = "the package guarddog (Datadog, Apache-2.0)",
};

const struct manager_commands pip_commands = {
    .ecosystem = &pypi_ecosystem,
    .help = &help,
    .install[SCOPE_MACHINE] = "pip install --quiet --no-input",
    .recipe[SCOPE_MACHINE] = "PIP_BREAK_SYSTEM_PACKAGES=1 pip install --no-cache-dir",
};
