/* Every kind of registry that the service can judge. */
#include "registry/apt/service/protocol.h"
#include "registry/crates/service/protocol.h"
#include "registry/npm/service/protocol.h"
#include "registry/pypi/service/protocol.h"

const struct protocol *const protocol_table[] = {
    &apt_protocol, &pypi_protocol, &npm_protocol, &crates_protocol, NULL,
};
