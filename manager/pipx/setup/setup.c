#include "manager/pipx/setup/setup.h"

#include "registry/pypi/names.h"

/* It has no settings of its own. Past its wrapper, pip's and uv's lead to the index. */
const struct manager_setup pipx_setup = { .name = "pipx", .ecosystem = &pypi_ecosystem, .is_only_wrapped = true };
