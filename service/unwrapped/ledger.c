#include "service/unwrapped/ledger.h"

#include "lib/os/system.h"

#include <fcntl.h>
#include <poll.h>

enum { MAX_WATCHED = 512 };

struct ledger ledger = { .mutex = PTHREAD_MUTEX_INITIALIZER };

/* NULL if too many are watched already. */
static struct watched *
watch(const struct running_command *command)
{
    size_t count = 0;
    EACH_WATCHED (watched) {
        const struct process *known = &watched->command.process;
        if (known->pid == command->process.pid && known->started == command->process.started)
            return watched;
        count++;
    }
    if (count >= MAX_WATCHED)
        return NULL;

    struct arena arena = { 0 };
    struct watched *watched = NEW(&arena, struct watched);
    watched->command = running_copy(&arena, command);
    watched->fd = process_watch(&command->process);
    watched->arena = arena;
    watched->next = ledger.watched;
    ledger.watched = watched;
    return watched;
}

struct visit *
ledger_add(int fd, uid_t uid, runningv candidates)
{
    struct arena arena = { 0 };
    struct visit *visit = NEW(&arena, struct visit);
    *visit = (struct visit){ .arena = arena, .next = ledger.visits, .uid = uid, .served = true };
    visit->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    ledger.visits = visit;

    EACH (command, candidates) {
        struct watched *watched = watch(command);
        if (!watched)
            continue;
        watched->holders++;
        PUSH(&visit->arena, visit->candidates, watched);
    }
    return visit;
}

void
ledger_check(struct visit *visit)
{
    if (visit->closed_ms)
        return;
    if (poll(&(struct pollfd){ .fd = visit->fd, .events = POLLRDHUP }, 1, 0) <= 0)
        return;
    visit->hung_up = true;
    visit->closed_ms = clock_ms();
}

bool
ledger_is_candidate(const struct visit *visit, const struct watched *watched)
{
    EACH (candidate, visit->candidates)
        if (*candidate == watched)
            return true;
    return false;
}

struct watched *
ledger_likeliest(const struct visit *visit)
{
    if (visit->named)
        return visit->named;
    if (visit->candidates.n == 0)
        return NULL;
    return visit->candidates.v[0];
}

void
ledger_rule_out(struct watched *watched)
{
    EACH_VISIT (visit) {
        size_t kept = 0;
        EACH (candidate, visit->candidates)
            if (*candidate != watched)
                visit->candidates.v[kept++] = *candidate;
        visit->candidates.n = kept;
        if (visit->named == watched)
            visit->named = NULL;
    }
    watched->holders = 0;
}

static void
sweep_visits(void)
{
    struct visit **at = &ledger.visits;
    while (*at) {
        struct visit *visit = *at;
        if (visit->served || !notes_are_empty(&visit->notes)) {
            at = &visit->next;
            continue;
        }
        *at = visit->next;
        EACH (candidate, visit->candidates)
            (*candidate)->holders--;
        struct arena arena = visit->arena; /* VISIT lies in it */
        arena_free(&arena);
    }
}

static void
sweep_watched(void)
{
    struct watched **at = &ledger.watched;
    while (*at) {
        struct watched *watched = *at;
        if (watched->holders > 0) {
            at = &watched->next;
            continue;
        }
        *at = watched->next;
        fd_close(&watched->fd);
        struct arena arena = watched->arena;
        arena_free(&arena);
    }
}

void
ledger_sweep(void)
{
    sweep_visits();
    sweep_watched();
}

size_t
ledger_bytes_waiting(uid_t uid)
{
    size_t bytes = 0;
    EACH_VISIT (visit)
        if (visit->uid == uid && !visit->served)
            bytes += visit->arena.size + visit->notes.arena.size;
    return bytes;
}
