#include "manager/poetry/setup/setup.h"

#include "registry/pypi/names.h"

/* No setting moves its default index. */
const struct manager_setup poetry_setup = { .name = "poetry", .ecosystem = &pypi_ecosystem, .is_only_wrapped = true };
