/* Every ecosystem. The order is that of messages, of exported policy and of the defaults in the policy's hash. */
#include "lib/threat/range_type.h"
#include "registry/apt/names.h"
#include "registry/crates/names.h"
#include "registry/npm/names.h"
#include "registry/npm/semver.h"
#include "registry/pypi/names.h"

const struct ecosystem *const ecosystem_table[] = {
    &apt_ecosystem, &pypi_ecosystem, &npm_ecosystem, &crates_ecosystem, NULL,
};

_Static_assert(COUNT(ecosystem_table) - 1 <= ECOSYSTEM_MAX_COUNT, "raise ECOSYSTEM_MAX_COUNT");

const struct range_type range_type_table[] = {
    { "SEMVER", 'S', semver_valid, semver_compare },
    { 0 },
};
