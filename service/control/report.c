/* What a run's manager did not see, and what came of it. */
#include "lib/base/date.h"
#include "lib/policy/record.h"
#include "registry/npm/names.h"
#include "registry/npm/service/manifest.h"
#include "service/base/thread.h"
#include "service/control/judge.h"

#include <stdlib.h>

struct report {
    struct question *q;
    struct table installed, typed;
    verdictv stops, hidden, observed;
    strv notes, dependency_notes;
};

static long
major_of(const char *version)
{
    return strtol(version + (*version == 'v'), NULL, 10);
}

/* The hidden release that the manager would have taken in the place of VERSION, as far as that can be told. */
static const struct release *
passed_over(const struct view *view, const char *version, const char *range)
{
    const struct ecosystem *info = view->project->ecosystem;
    const struct release *best = view_best(view, text_or(range, ""), VIEW_ANY),
                         *passing = view_best(view, text_or(range, ""), VIEW_PASSING);
    if (!range && passing &&
        info->compare(passing->version, version) != 0) { /* a dependency that stays on an older line */
        range = text_format(view->arena, view->project->ecosystem == &npm_ecosystem ? "^%s" : "~=%s", version);
        best = view_best(view, range, VIEW_ANY);
        passing = view_best(view, range, VIEW_PASSING);
    }
    return best && passing && info->compare(passing->version, version) == 0 && info->compare(best->version, version) > 0
               ? best
               : NULL;
}

static void
note_fallback(struct report *r, const struct view *view, const char *version)
{
    struct arena *a = r->q->arena;
    const char *name = view->project->name, *range = table_get(&r->typed, name);
    const struct release *newer = passed_over(view, version, range);
    if (!newer)
        return;
    struct verdict v = view_verdict(view, newer);
    const char *why = v.subject.clears
                          ? text_format(a, "%s, clears on %s", verdict_reason_word(v), date_day(a, v.subject.clears))
                          : verdict_reason_word(v);
    if (major_of(newer->version) > major_of(version))
        PUSH(a, r->notes,
             text_format(a, "NOTE: %s %s is a MAJOR VERSION older than the newest, %s, which does not pass (%s).", name,
                         version, newer->version, why));
    else if (range)
        PUSH(a, r->notes,
             text_format(a, "note: %s %s was taken in the place of %s (%s).", name, version, newer->version, why));
    else
        PUSH(a, r->dependency_notes, text_format(a, "%s %s for %s (%s)", name, version, newer->version, why));
}

/* npm drops an optional dependency that it cannot resolve, without a word. */
static void
find_dropped(struct report *r, const struct json *entry)
{
    struct question *q = r->q;
    packagev optional = npm_manifest_dependencies(q->arena, entry, "optionalDependencies", false);
    EACH (each, optional) {
        const struct registry *registry = run_registry(q->run, &q->snapshot->rules.policy, &npm_ecosystem, each->name);
        if (each->origin != ORIGIN_REGISTRY || !registry || table_get(&r->installed, each->name) ||
            !run_has_seen(q->run, &npm_ecosystem, registry, each->name))
            continue;
        struct view view = run_view(q->arena, q->run, q->snapshot, &npm_ecosystem, registry, each->name, 0);
        const struct release *best = view_best(&view, each->range, VIEW_ANY);
        if (best && !view_best(&view, each->range, VIEW_PASSING))
            verdicts_add(q->arena, &r->stops, view_verdict(&view, best));
    }
}

static void
review(struct report *r, const struct project *p)
{
    struct question *q = r->q;
    const struct registry *registry = policy_registry(&q->snapshot->rules.policy, p->ecosystem, p->registry);
    if (!registry || p->state != PROJECT_LISTED)
        return;
    struct view view = view_open(q->arena, q->snapshot, p, registry, 0);
    const strv *versions = table_get(&r->installed, p->name);
    for (size_t i = 0; versions && i < versions->n; i++) {
        const struct release *release = view_find(&view, versions->v[i]);
        if (!release)
            continue;
        note_fallback(r, &view, release->version);
        verdicts_add(q->arena, &r->observed, view_observed(&view, release));
        if (p->ecosystem == &npm_ecosystem)
            find_dropped(r, release_entry(q->arena, p, release));
    }
    const struct release *hidden = versions ? NULL : view_best(&view, "", VIEW_HIDDEN);
    if (hidden)
        verdicts_add(q->arena, &r->hidden, view_verdict(&view, hidden));
}

static void
index_installed(struct report *r, const struct json *list)
{
    struct arena *a = r->q->arena;
    installedv installed = installed_from_json(a, list);
    EACH (each, installed) {
        strv *versions = table_get(&r->installed, each->name);
        table_put(a, &r->installed, each->name, versions = versions ? versions : NEW(a, strv));
        strv_add_once(a, versions, each->version);
    }
}

void
judge_report(struct question *q)
{
    struct arena *a = q->arena;
    struct report r = { .q = q };
    VEC(struct project *) served = { 0 };
    pthread_mutex_lock(&q->run->mutex);
    const struct json *fetched = json_parse(a, json_render(a, q->run->fetched));
    EACH (project, q->run->served)
        PUSH(a, served, *project);
    EACH (stop, q->run->stops)
        PUSH(a, r.stops, *stop);
    pthread_mutex_unlock(&q->run->mutex);

    index_installed(&r, json_get(q->request, "installed"));
    index_installed(&r, json_get_bool(q->request, "as_fetched") ? fetched : NULL);
    JSON_EACH (range, json_get(q->request, "typed"))
        if (range->key && json_text(range))
            table_put(a, &r.typed, range->key, (void *)range->text);
    EACH (project, served)
        review(&r, *project);
    if (r.dependency_notes.n)
        PUSH(a, r.notes,
             text_format(a, "note: older dependencies were taken: %s.", strv_join(a, r.dependency_notes, "; ")));
    EACH (v, r.stops)
        run_issue(q->run, *v);
    EACH (v, r.hidden)
        run_issue(q->run, *v);
    json_put(a, q->answer, "stops", verdicts_to_json(a, r.stops));
    json_put(a, q->answer, "hidden", verdicts_to_json(a, r.hidden));
    json_put(a, q->answer, "observed", verdicts_to_json(a, r.observed));
    json_put(a, q->answer, "notes", json_strings(a, r.notes));
}
