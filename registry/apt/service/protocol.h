/* apt's row of service/table.c. The service has no index for apt, and only dates the files that it has chosen. */
#ifndef PKGWICKET_REGISTRY_APT_SERVICE_PROTOCOL_H
#define PKGWICKET_REGISTRY_APT_SERVICE_PROTOCOL_H

#include "service/protocol.h"

extern const struct protocol apt_protocol;

#endif
