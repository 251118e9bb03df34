/*
 * The clock by which approvals and holds end. It is the registries', as ages are, since a restored snapshot's own may
 * be far off. The service notes the difference in a file, which exists only while there is one.
 */
#ifndef PKGWICKET_LIB_STATE_GATE_CLOCK_H
#define PKGWICKET_LIB_STATE_GATE_CLOCK_H

#include <time.h>

time_t gate_clock_now(void);
/* For the service, which has been told that it is now DATE. */
void gate_clock_set(time_t date);

#endif
