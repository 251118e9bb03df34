/* npm asks for a tree one level at a time. The service walks the same tree ahead of it, and wider. */
#include "service/npm_manifest.h"
#include "service/run.h"
#include "service/thread.h"

enum { MAX_PREFETCHED = 5000 };

struct task {
    struct run *run;
    const char *name, *range;
};

static bool
is_wanted(struct run *run)
{
    LOCKED(&run->mutex);
    return !run->ended && !run->broken;
}

static void
walk(struct arena *a, const struct task *t)
{
    AUTO_SNAPSHOT(s);
    const struct registry *registry = run_registry(t->run, &s->rules.policy, ECO_NPM, t->name);
    if (!registry || policy_denies(&s->rules.policy, ECO_NPM, t->name, NULL))
        return;
    struct view view = run_view(a, t->run, s, ECO_NPM, registry, t->name, 0);
    const struct release *best = view_best(&view, t->range, VIEW_PASSING);
    const struct json *entry = best ? release_entry(a, view.project, best) : NULL;
    packagev dependencies = npm_manifest_dependencies(a, entry, NPM_INSTALLED_LISTS, false);
    EACH (each, dependencies)
        if (each->origin == ORIGIN_REGISTRY &&
            !json_get_bool(json_get(json_get(entry, "peerDependenciesMeta"), each->name), "optional"))
            run_prefetch(t->run, each->name, each->range);
}

static void
work(void *argument)
{
    SCRATCH(scratch);
    const struct task *t = argument;
    if (is_wanted(t->run))
        walk(&scratch, t);
    run_release(t->run);
}

static struct task *
new_task(struct run *run, const char *name, const char *range)
{
    SCRATCH(scratch);
    const char *key = text_format(&scratch, "%s@%s", name, range);
    LOCKED(&run->mutex);
    if (run->prefetched.n >= MAX_PREFETCHED || table_get(&run->prefetched, key))
        return NULL;
    struct task *t = NEW(&run->arena, struct task);
    *t = (struct task){ run, text_copy(&run->arena, name), text_copy(&run->arena, range) };
    table_put(&run->arena, &run->prefetched, text_copy(&run->arena, key), t);
    return t;
}

void
run_prefetch(struct run *run, const char *name, const char *range)
{
    struct task *t = new_task(run, name, range);
    if (!t)
        return;
    run_hold(run);
    if (!pool_submit(work, t))
        run_release(run);
}
