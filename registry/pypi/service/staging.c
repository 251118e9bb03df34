#include "registry/pypi/service/staging.h"

#include "lib/base/json_read.h"
#include "lib/command/step.h"
#include "registry/pypi/holds.h"
#include "service/base/thread.h"

struct staging {
    bool building;
    strv from_source;
    struct json *wanted; /* not yet reported */
    struct table noted;  /* all that was ever wanted */
    struct table kept;   /* blobs by URL */
};

/* Needs the run's lock. */
static struct staging *
staging_of(struct run *run)
{
    if (!run->staging) {
        run->staging = NEW(&run->arena, struct staging);
        run->staging->wanted = json_array(&run->arena);
    }
    return run->staging;
}

bool
staging_is_installing(struct run *run)
{
    LOCKED(&run->mutex);
    return run->options.elevated && !staging_of(run)->building;
}

struct verdict
staging_judge_build(const struct view *view, const struct release *release, bool has_sandbox)
{
    if (view_build_right(view, release, has_sandbox) != BUILD_HELD)
        return ALLOW;
    const char *why = has_sandbox ? "has no wheel for this machine and must be built"
                                  : "has no wheel for this machine and must be built without a sandbox";
    return pypi_build_hold(view->arena, view->project->name, release->version, why);
}

struct verdict
staging_judge_source(struct run *run, const struct view *view, const struct release *release)
{
    bool typed;
    {
        LOCKED(&run->mutex);
        typed = strv_has(staging_of(run)->from_source, view->project->name);
    }
    if (typed && view_build_right(view, release, false) != BUILD_TRUSTED)
        return pypi_build_hold(view->arena, view->project->name, release->version, "is to be built from source");
    return staging_judge_build(view, release, run->options.sandboxed);
}

static const char *
source_key(const struct view *view, const struct release *release)
{
    return text_format(view->arena, "%s %s", view->project->name, release->version);
}

bool
staging_hides(struct run *run, const struct view *view, const struct release *release)
{
    if (!run->options.elevated || !view_passes(view, release))
        return false;
    if (!release->wheel && view_build_right(view, release, run->options.sandboxed) == BUILD_HELD)
        return true;

    LOCKED(&run->mutex);
    const struct staging *s = staging_of(run);
    if (s->building)
        return false;
    if (release->wheel)
        return strv_has(s->from_source, view->project->name);
    return table_get(&s->noted, source_key(view, release)) != NULL; /* the runner has its wheel by now */
}

static void
want(struct run *run, const char *key, const struct json *item)
{
    SCRATCH(scratch);
    const char *text = json_render(&scratch, item);
    LOCKED(&run->mutex);
    struct staging *s = staging_of(run);
    if (table_get(&s->noted, key))
        return;
    table_put(&run->arena, &s->noted, text_copy(&run->arena, key), s);
    json_put(&run->arena, s->wanted, NULL, json_parse(&run->arena, text));
}

static struct json *
describe(struct arena *a, const struct view *view, const struct release *release)
{
    struct json *item = json_object(a);
    json_put_text(a, item, "name", view->project->name);
    json_put_text(a, item, "version", release->version);
    json_put_text(a, item, "file", release_file_id(a, view->project, release));
    json_put_number(a, item, "published", release->published);
    return item;
}

bool
staging_takes_source(struct run *run, const struct view *view, const struct release *release)
{
    SCRATCH(scratch);
    if (!staging_is_installing(run))
        return false;
    const struct json *entry = release_entry(&scratch, view->project, release);
    struct json *item = describe(&scratch, view, release);
    json_put_text(&scratch, item, "filename", release->filename);
    json_put_text(&scratch, item, "url", json_get_text(entry, "url"));
    json_put_text(&scratch, item, "sha256", json_get_text(json_get(entry, "hashes"), "sha256"));
    json_put_bool(&scratch, item, "trusted", view_build_right(view, release, false) == BUILD_TRUSTED);
    want(run, source_key(view, release), item);
    return true;
}

void
staging_want_requirement(struct run *run, const struct package *requirement)
{
    SCRATCH(scratch);
    if (!staging_is_installing(run))
        return;
    struct json *item = json_object(&scratch);
    json_put_text(&scratch, item, "name", requirement->name);
    json_put_text(&scratch, item, "source", requirement->source);
    want(run, requirement->source, item);
}

void
staging_note_served(struct run *run, const struct view *view, const struct release *release)
{
    SCRATCH(scratch);
    if (staging_is_installing(run))
        run_fetched(run, describe(&scratch, view, release));
}

static void
free_blob(void *blob)
{
    blob_free(blob);
}

/* A large file stays where it is, as moving it to the shared one would copy it. */
void
staging_keep(struct run *run, const char *url, struct blob *file)
{
    enum { LARGE = 8 << 20 };
    if (!run->options.elevated || (file->len < LARGE && !blob_settle(file)))
        return;
    LOCKED(&run->mutex);
    struct blob *kept = NEW(&run->arena, struct blob);
    *kept = *file;
    *file = (struct blob){ 0 };
    arena_defer(&run->arena, free_blob, kept);
    table_put(&run->arena, &staging_of(run)->kept, text_copy(&run->arena, url), kept);
}

const struct blob *
staging_kept(struct run *run, const char *url)
{
    LOCKED(&run->mutex);
    return run->staging && url ? table_get(&run->staging->kept, url) : NULL;
}

void
staging_set_phase(struct question *q)
{
    LOCKED(&q->run->mutex);
    struct staging *s = staging_of(q->run);
    s->building = json_get_bool(q->request, "building");
    JSON_EACH (name, json_get(q->request, "from_source"))
        if (json_text(name))
            strv_add_once(&q->run->arena, &s->from_source, text_copy(&q->run->arena, name->text));
}

void
staging_report(struct question *q)
{
    struct run *run = q->run;
    LOCKED(&run->mutex);
    struct staging *s = staging_of(run);
    json_put(q->arena, q->answer, "served", json_parse(q->arena, json_render(q->arena, run->fetched)));
    json_put(q->arena, q->answer, "wanted", json_parse(q->arena, json_render(q->arena, s->wanted)));
    /* pip will be run again, and meets anew whatever still stops it. An outage is for good. */
    if (json_first(s->wanted) && !run->broken)
        run->stops = (verdictv){ 0 };
    s->wanted = json_array(&run->arena);
}
