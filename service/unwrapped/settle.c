#include "service/unwrapped/settle.h"

#include "lib/os/system.h"
#include "lib/os/user.h"
#include "lib/state/log_file.h"
#include "service/base/thread.h"
#include "service/unwrapped/attribute.h"
#include "service/unwrapped/ledger.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* For a run that has gone quiet, and for a kernel that does not say when a process ends. */
enum { TICK_MS = 200 };

typedef VEC(struct pollfd) pollv;

static int wake_fd = -1;

static void
write_record(struct arena *a, struct finished_run *run)
{
    struct outcome *outcome = &run->outcome;
    outcome->ms = clock_ms() - outcome->notes.began_ms;
    outcome->status = process_exit_status(run->watch);
    const struct json *record = unwrapped_record(a, outcome);
    if (!record)
        return;

    AUTO_SNAPSHOT(snapshot);
    const struct user user = user_by_id(a, run->uid);
    if (user_is_listed(&user, snapshot->rules.policy.exempt))
        return;
    struct error ignored; /* `pkgwicket doctor` shows a log that cannot be written, and the next install is refused */
    (void)!log_append_sent(&snapshot->rules.policy, user.name, record, geteuid(), run->admitted, &ignored);
}

static bool
take_run(struct arena *a, struct settle_scope scope, struct finished_run *run)
{
    LOCKED(&ledger.mutex);
    return attribute_next(a, scope, run);
}

void
settle(struct settle_scope scope)
{
    /* Another thread may have taken a run, and not have written it yet. */
    static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;
    LOCKED(&writing);
    for (;;) {
        SCRATCH(scratch);
        struct finished_run run;
        if (!take_run(&scratch, scope, &run))
            return;
        if (!notes_are_empty(&run.outcome.notes))
            write_record(&scratch, &run);
        fd_close(&run.watch);
        arena_free(&run.outcome.notes.arena);
    }
}

/* Returns how long to wait for them. */
static int
list_events(struct arena *a, pollv *events)
{
    LOCKED(&ledger.mutex);
    PUSH(a, *events, (struct pollfd){ .fd = wake_fd, .events = POLLIN });
    EACH_WATCHED (watched)
        PUSH(a, *events, (struct pollfd){ .fd = watched->fd, .events = POLLIN });
    if (ledger.visits)
        return TICK_MS;
    return -1;
}

static void *
watch_for_ever(void *unused)
{
    for (;;) {
        SCRATCH(scratch);
        pollv events = { 0 };
        int patience = list_events(&scratch, &events);
        poll(events.v, events.n, patience);

        eventfd_t ignored;
        eventfd_read(wake_fd, &ignored);
        settle((struct settle_scope){ .reach = SETTLE_ENDED });
    }
    return unused;
}

bool
settle_start(void)
{
    wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return wake_fd >= 0 && thread_start(watch_for_ever, NULL);
}

void
settle_wake(void)
{
    eventfd_write(wake_fd, 1);
}
