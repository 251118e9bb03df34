/* The companions of service/store/view.h. They are forgotten when a rule changes, and after a quarter of an hour. */
#include "lib/base/date.h"
#include "lib/os/system.h"
#include "registry/npm/names.h"
#include "registry/npm/service/manifest.h"
#include "registry/pypi/names.h"
#include "registry/pypi/service/wheel.h"
#include "service/base/thread.h"
#include "service/store/view.h"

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

/* False for a request that began under older rules. */
static bool
refresh(const struct snapshot *s)
{
    if (s->generation > known.generation || clock_ms() - known.since > LIFETIME_MS || known.arena.size > MAX_BYTES) {
        arena_free(&known.arena);
        known.pins = known.parents = (struct table){ 0 };
        known.generation = s->generation > known.generation ? s->generation : known.generation;
        known.since = clock_ms();
    }
    return s->generation == known.generation;
}

bool
companions_any(const struct snapshot *s)
{
    LOCKED(&known.mutex);
    return refresh(s) && known.pins.n;
}

bool
companions_include(const struct snapshot *s, const struct facts *f)
{
    SCRATCH(scratch);
    LOCKED(&known.mutex);
    const struct pin *pin = refresh(s) && known.pins.n
                                ? table_get(&known.pins, text_format(&scratch, "%s %s", f->ecosystem->name, f->name))
                                : NULL;
    while (pin && !(ecosystem_same_version(f->ecosystem, pin->version, f->version) &&
                    llabs(f->published - pin->parent_published) <= DAY))
        pin = pin->next;
    return pin && f->published;
}

static bool
is_noted(const struct snapshot *s, const char *parent)
{
    LOCKED(&known.mutex);
    return !refresh(s) || table_get(&known.parents, parent);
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
        const char *key = text_format(a, "%s %s", view->project->ecosystem->name, dependency->name);
        struct pin *pin = NEW(a, struct pin);
        *pin = (struct pin){ text_copy(a, version), release->published, table_get(&known.pins, key) };
        table_put(a, &known.pins, key, pin);
    }
}

void
companions_note(const struct view *view)
{
    const struct project *p = view->project;
    for (size_t i = p->releases.n, noted = 0; i-- > 0 && noted < MAX_PARENTS;) {
        SCRATCH(scratch);
        const struct release *r = &p->releases.v[i];
        struct error ignored; /* its companions are then held, and named */
        packagev dependencies = { 0 };
        if (!view->standings[i].excepted || !r->published || (p->ecosystem == &pypi_ecosystem && !r->wheel))
            continue;
        const char *parent = text_format(&scratch, "%s %s %s", p->ecosystem->name, p->name, r->version);
        if (is_noted(view->snapshot, parent))
            continue;
        const struct json *entry = release_entry(&scratch, p, r);
        if (p->ecosystem == &npm_ecosystem)
            dependencies = npm_manifest_dependencies(&scratch, entry, NPM_INSTALLED_LISTS, false);
        if (p->ecosystem == &npm_ecosystem ||
            wheel_fetch_requirements(&scratch, view->snapshot, entry, &dependencies, &ignored))
            note(view, parent, r, dependencies);
        noted++;
    }
}
