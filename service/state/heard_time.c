#include "service/state/heard_time.h"

#include "lib/state/gate_clock.h"
#include "service/base/thread.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool upstream_has_told;

void
heard_time(time_t date, bool from_upstream)
{
    if (!date)
        return;

    LOCKED(&mutex);
    if (from_upstream)
        upstream_has_told = true;
    if (from_upstream || !upstream_has_told)
        gate_clock_set(date);
}
