/* Sets lib/state/gate_clock.h from the dates of the registries' answers. */
#ifndef PKGWICKET_SERVICE_STATE_HEARD_TIME_H
#define PKGWICKET_SERVICE_STATE_HEARD_TIME_H

#include <stdbool.h>
#include <time.h>

/* DATE may be 0 for none. Once an upstream has told the time, no other source is asked for it. */
void heard_time(time_t date, bool from_upstream);

#endif
