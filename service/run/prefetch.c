/*
 * Managers ask for a tree one level at a time, and pip one package at a time. The service walks the same tree ahead of
 * them. What it finds is only a guess at what they will ask for, and decides nothing.
 */
#include "registry/npm/names.h"
#include "registry/npm/service/manifest.h"
#include "registry/pypi/names.h"
#include "registry/pypi/service/wheel.h"
#include "service/base/thread.h"
#include "service/run/run.h"
#include "service/store/ahead.h"

#include <string.h>

enum { MAX_PREFETCHED = 5000 };

struct task {
    struct run *run;
    struct guess guess;
};

static bool
is_wanted(struct run *run)
{
    LOCKED(&run->mutex);
    return !run->ended && !run->broken;
}

static void
follow_npm(const struct task *t, const struct view *view)
{
    const struct release *best = view_best(view, t->guess.range, VIEW_PASSING);
    const struct json *entry = best ? release_entry(view->arena, view->project, best) : NULL;
    packagev dependencies = npm_manifest_dependencies(view->arena, entry, NPM_INSTALLED_LISTS, false);
    EACH (each, dependencies)
        if (each->origin == ORIGIN_REGISTRY &&
            !json_get_bool(json_get(json_get(entry, "peerDependenciesMeta"), each->name), "optional"))
            run_prefetch(t->run,
                         (struct guess){ .ecosystem = &npm_ecosystem, .name = each->name, .range = each->range });
}

/* Root's pip has no cache and gets every file from the gate, so a wheel that fits any machine is fetched whole. */
static void
follow_pip(const struct task *t, const struct view *view)
{
    struct arena *a = view->arena;
    const struct release *best = view_best(view, t->guess.range, VIEW_PASSING_WHEEL);
    const struct json *entry = best ? release_entry(a, view->project, best) : NULL;
    const char *url = json_get_text(entry, "url");
    if (!best || !url)
        return;
    bool whole = t->run->options.elevated && text_ends(best->filename, "-none-any.whl"),
         separate = json_get(entry, "core-metadata") != NULL;
    const struct blob *file = ahead_fetch(view->snapshot, view->project, separate ? wheel_metadata_url(a, url) : url,
                                          separate || whole ? AHEAD_WHOLE : AHEAD_END);
    packagev requirements = { 0 };
    if (file && separate)
        wheel_read_metadata(a, text_or(blob_text(a, file, 0, file->len), ""), &requirements);
    else if (file)
        wheel_read_end(a, file, &requirements);
    EACH (each, requirements)
        if (each->origin == ORIGIN_REGISTRY && !strstr(text_or(strchr(each->typed, ';'), ""), "extra"))
            run_prefetch(t->run, (struct guess){ &pypi_ecosystem, t->guess.registry, each->name, each->range,
                                                 .shallow = each->conditional });
    if (whole)
        ahead_fetch(view->snapshot, view->project, url, AHEAD_WHOLE);
}

static void
walk(const struct task *t)
{
    SCRATCH(scratch);
    AUTO_SNAPSHOT(s);
    const struct guess *g = &t->guess;
    const struct policy *policy = &s->rules.policy;
    const struct registry *registry = g->registry ? policy_registry(policy, g->ecosystem, g->registry)
                                                  : run_registry(t->run, policy, g->ecosystem, g->name);
    if (!registry || policy_denies(policy, g->ecosystem, g->name, NULL))
        return;
    struct view view = run_view(&scratch, t->run, s, g->ecosystem, registry, g->name, 0);
    if (!g->shallow)
        (g->ecosystem == &npm_ecosystem ? follow_npm : follow_pip)(t, &view);
}

static void
work(void *argument)
{
    const struct task *t = argument;
    if (is_wanted(t->run))
        walk(t);
    run_release(t->run);
}

/* npm installs a name in as many versions as it takes, and pip in one. */
static struct task *
new_task(struct run *run, struct guess g)
{
    SCRATCH(scratch);
    const char *key = g.ecosystem == &npm_ecosystem
                          ? text_format(&scratch, "%s@%s", g.name, g.range)
                          : text_format(&scratch, "%s %d %s", g.name, g.shallow, text_or(g.registry, ""));
    struct arena *a = &run->arena;
    LOCKED(&run->mutex);
    if (run->prefetched.n >= MAX_PREFETCHED || table_get(&run->prefetched, key))
        return NULL;
    struct task *t = NEW(a, struct task);
    *t = (struct task){
        run, { g.ecosystem, text_copy(a, g.registry), text_copy(a, g.name), text_copy(a, g.range), g.shallow }
    };
    table_put(a, &run->prefetched, text_copy(a, key), t);
    return t;
}

void
run_prefetch(struct run *run, struct guess guess)
{
    struct task *t = new_task(run, guess);
    if (!t)
        return;
    run_hold(run);
    if (!pool_submit(work, t))
        run_release(run);
}
