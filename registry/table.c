/* Every ecosystem. The order is that of messages and of exported policy. */
#include "registry/apt/names.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"

const struct ecosystem *const ecosystem_table[] = {
    &apt_ecosystem,
    &pypi_ecosystem,
    &npm_ecosystem,
    NULL,
};

_Static_assert(COUNT(ecosystem_table) - 1 <= ECOSYSTEM_MAX_COUNT, "raise ECOSYSTEM_MAX_COUNT");
