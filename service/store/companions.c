/* The companions of service/store/view.h. They are forgotten when a rule changes, and after a quarter of an hour. */
#include "lib/base/date.h"
#include "lib/os/system.h"
#include "service/base/thread.h"
#include "service/protocol.h"

#include <stdlib.h>

enum { LIFETIME_MS = 15 * 60 * 1000, MAX_PARENTS = 20, MAX_BYTES = 8 << 20 };

struct pin {
    const char *version;
    time_t parent_published;
    struct pin *next;
};

static struct {
    pthread_mutex_t mutex;
    struct arena arena;
    struct table pins, parents;
    unsigned long generation;
    long long since;
} known = { .mutex = PTHREAD_MUTEX_INITIALIZER };

static bool
is_stale(const struct snapshot *s)
{
    return s->generation > known.generation || clock_ms() - known.since > LIFETIME_MS || known.arena.size > MAX_BYTES;
}

static void
forget_if_stale(const struct snapshot *s)
{
    if (!is_stale(s))
        return;
    arena_free(&known.arena);
    known.pins = (struct table){ 0 };
    known.parents = (struct table){ 0 };
    if (s->generation > known.generation)
        known.generation = s->generation;
    known.since = clock_ms();
}

/* False for a request that began under older rules. */
static bool
refresh(const struct snapshot *s)
{
    forget_if_stale(s);
    return s->generation == known.generation;
}

bool
companions_any(const struct snapshot *s)
{
    LOCKED(&known.mutex);
    if (!refresh(s))
        return false;
    return known.pins.n > 0;
}

static const char *
key_of(struct arena *a, const struct ecosystem *ecosystem, const char *name)
{
    return text_format(a, "%s %s", ecosystem->name, name);
}

bool
companions_include(const struct snapshot *s, const struct facts *f)
{
    SCRATCH(scratch);
    LOCKED(&known.mutex);
    if (!refresh(s))
        return false;
    if (!known.pins.n || !f->published)
        return false;

    const struct pin *pin = table_get(&known.pins, key_of(&scratch, f->ecosystem, f->name));
    for (; pin; pin = pin->next) {
        bool same_day = llabs(f->published - pin->parent_published) <= DAY;
        if (same_day && ecosystem_same_version(f->ecosystem, pin->version, f->version))
            return true;
    }
    return false;
}

static bool
is_noted(const struct snapshot *s, const char *parent)
{
    LOCKED(&known.mutex);
    if (!refresh(s))
        return true;
    return table_get(&known.parents, parent) != NULL;
}

static void
note(const struct view *view, const char *parent, const struct release *release, packagev dependencies)
{
    struct arena *a = &known.arena;
    LOCKED(&known.mutex);
    if (!refresh(view->snapshot))
        return;
    table_put(a, &known.parents, text_copy(a, parent), &known);
    EACH (dependency, dependencies) {
        const char *version = release_pinned(view->project->ecosystem, dependency->range);
        if (!version || dependency->origin != ORIGIN_REGISTRY)
            continue;
        const char *key = key_of(a, view->project->ecosystem, dependency->name);
        struct pin *pin = NEW(a, struct pin);
        *pin = (struct pin){ text_copy(a, version), release->published, table_get(&known.pins, key) };
        table_put(a, &known.pins, key, pin);
    }
}

void
companions_note(const struct view *view)
{
    const struct project *p = view->project;
    size_t noted = 0;
    for (size_t i = p->releases.n; i > 0 && noted < MAX_PARENTS; i--) {
        const struct release *r = &p->releases.v[i - 1];
        if (!view->standings[i - 1].excepted || !r->published || r->needs_build)
            continue;

        SCRATCH(scratch);
        const char *parent = text_format(&scratch, "%s %s %s", p->ecosystem->name, p->name, r->version);
        if (is_noted(view->snapshot, parent))
            continue;
        /* If they cannot be had, its companions are held, and named. */
        packagev dependencies = { 0 };
        if (p->protocol->dependencies(&scratch, view, release_entry(&scratch, p, r), &dependencies))
            note(view, parent, r, dependencies);
        noted++;
    }
}
