#include "service/control/outcome.h"

#include "lib/base/date.h"
#include "lib/policy/record.h"
#include "service/base/thread.h"

const struct release *
outcome_passed_over(const struct view *view, const char *version, const char *typed_range)
{
    const struct project *p = view->project;
    const char *range = text_or(typed_range, "");
    const struct release *passing = view_best(view, range, VIEW_PASSING);
    if (!typed_range && passing && p->ecosystem->compare(passing->version, version) != 0) {
        /* It is a dependency that stays on an older line. */
        range = text_format(view->arena, "%s%s", p->protocol->same_line, version);
        passing = view_best(view, range, VIEW_PASSING);
    }
    if (!passing || p->ecosystem->compare(passing->version, version) != 0)
        return NULL;

    const struct release *best = view_best(view, range, VIEW_ANY);
    if (!best || p->ecosystem->compare(best->version, version) <= 0)
        return NULL;
    return best;
}

static void
add_fallback(struct json *fallbacks, const struct view *view, const char *version, struct verdict why, bool taken)
{
    struct arena *a = view->arena;
    struct json *item = json_object(a);
    json_put_text(a, item, "name", text_copy(a, view->project->name));
    json_put_text(a, item, "version", text_copy(a, version));
    json_put_text(a, item, "instead_of", text_copy(a, why.subject.version));
    json_put_text(a, item, "reason", verdict_reason_word(why));
    json_put_text(a, item, "clears", date_stamp(a, why.subject.clears));
    json_put_bool(a, item, "taken", taken);
    json_put(a, fallbacks, NULL, item);
}

void
outcome_add_fallback(struct json *fallbacks, const struct view *view, const char *version, const struct release *newer)
{
    struct verdict why = view_verdict(view, newer);
    why.subject.version = newer->version;
    add_fallback(fallbacks, view, version, why, true);
}

static struct view
as_enforced(const struct view *view)
{
    struct view strict = view_copy(view->arena, view);
    for (size_t i = 0; i < view->project->releases.n; i++)
        if (strict.standings[i].reason == VERDICT_ALLOW)
            strict.standings[i].reason = strict.standings[i].observed;
    return strict;
}

void
outcome_add_waived_fallback(struct json *fallbacks, const struct view *view, const struct release *release,
                            const char *range)
{
    struct verdict waived = view_observed(view, release);
    if (!verdict_stops(waived))
        return;

    const struct view strict = as_enforced(view);
    const struct release *other;
    if (range)
        other = view_taken(&strict, range);
    else
        other = view_nearest(&strict, release->version, VIEW_SAME_LINE);
    if (other && view->project->ecosystem->compare(other->version, release->version) < 0)
        add_fallback(fallbacks, view, other->version, waived, false);
}

struct wanted {
    const char *version;
    struct json *files;
    struct wanted *next; /* of the same name */
};

static void
add_files(struct arena *a, const struct project *p, const struct wanted *wanted)
{
    EACH (release, p->releases) {
        if (!text_eq(release->version, wanted->version))
            continue;
        SCRATCH(scratch);
        struct json *file = json_object(a);
        json_put_text(a, file, "file", text_copy(a, release->filename));
        json_put_text(a, file, "digest", text_copy(a, p->protocol->file_digest(release_entry(&scratch, p, release))));
        json_put(a, wanted->files, NULL, file);
    }
}

typedef VEC(const struct project *) projectv;

/* The run's connections may still be adding to it. */
static projectv
projects_of(struct arena *a, struct run *run)
{
    projectv projects = { 0 };
    LOCKED(&run->mutex);
    EACH (project, run->held)
        PUSH(a, projects, *project);
    return projects;
}

const struct json *
outcome_files(struct question *q)
{
    struct arena *a = q->arena;
    const installedv releases = installed_from_json(a, json_get(q->request, "unhashed"));
    struct table by_name = { 0 };
    struct json *answer = json_object(a);
    EACH (each, releases) {
        json_put(a, answer, installed_key(a, each->name, each->version), json_array(a));
        struct wanted *wanted = NEW(a, struct wanted);
        *wanted = (struct wanted){ each->version, answer->last, table_get(&by_name, each->name) };
        table_put(a, &by_name, each->name, wanted);
    }

    const projectv projects = projects_of(a, q->run);
    EACH (p, projects) {
        if ((*p)->state != PROJECT_LISTED)
            continue;
        for (const struct wanted *wanted = table_get(&by_name, (*p)->name); wanted; wanted = wanted->next)
            add_files(a, *p, wanted);
    }
    return answer;
}
