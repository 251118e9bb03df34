#include "manager/pdm/setup/setup.h"

#include "registry/pypi/names.h"

/* PDM writes the URLs of an index's files into a lock with static URLs, so no setting points it at the gate. */
const struct manager_setup pdm_setup = { .name = "pdm", .ecosystem = &pypi_ecosystem, .is_only_wrapped = true };
