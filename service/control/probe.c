#include "service/control/probe.h"

#include "lib/base/url.h"
#include "lib/os/system.h"
#include "registry/npm/service/manifest.h"
#include "registry/pypi/names.h"

/* Names that a registry is likely to have. Few are tried, and the first that exists is enough. */

/* A file host may itself send clients on, so the newest file is asked for, without its body. */
static strv
file_hosts(struct question *q, const struct view *view)
{
    struct arena *a = q->arena;
    const struct project *p = view->project;
    const struct json *entry = release_entry(a, p, &p->releases.v[p->releases.n - 1]);
    struct fetch f = { .kind = FETCH_HEAD,
                       .url = text_or(npm_manifest_tarball(entry), text_or(json_get_text(entry, "url"), "")) };
    struct error ignored;
    (void)!fetch_run(a, q->snapshot, &f, &ignored);
    blob_free(&f.body);
    return STRV(a, f.url, f.final_url);
}

static void
probe(struct question *q, const struct ecosystem *e, const struct registry *registry, struct json *results)
{
    struct arena *a = q->arena;
    strv names = json_get_strings(a, q->request, ecosystem_name(e));
    strv_extend(a, &names, text_split(a, e == &pypi_ecosystem ? "six pip torch" : "ms npm", " "));
    struct view view = { 0 };
    EACH (name, names)
        if (e->name_valid(*name) && (!view.project || view.project->state == PROJECT_MISSING) && name - names.v < 12)
            view = run_view(a, q->run, q->snapshot, e, registry, *name, VIEW_EXEMPT);
    if (!view.project)
        return;
    struct json *result = json_object(a);
    json_put_text(a, result, "ecosystem", ecosystem_name(e));
    json_put_text(a, result, "url", text_copy(a, registry->url));
    json_put_text(a, result, "failure", view.project->state == PROJECT_UNAVAILABLE ? view.project->failure.text : NULL);
    json_put_bool(a, result, "undated",
                  view.project->releases.n && !view.project->created &&
                      (registry->min_name_age || registry->min_release_age));
    json_put(a, result, "files", json_strings(a, view.project->releases.n ? file_hosts(q, &view) : (strv){ 0 }));
    json_put(a, results, NULL, result);
}

void
probe_registries(struct question *q)
{
    struct json *results = json_array(q->arena);
    EACH_SERVED_ECOSYSTEM (e) {
        const struct policy_section *p = policy_section(&q->snapshot->rules.policy, e);
        if (p->enabled && p->upstream.url)
            probe(q, e, &p->upstream, results);
        EACH (source, p->sources)
            if (p->enabled && !text_eq(source->url, p->upstream.url))
                probe(q, e, source, results);
    }
    json_put(q->arena, q->answer, "registries", results);
    json_put_text(q->arena, q->answer, "proxy",
                  q->snapshot->network.proxy ? url_redact(q->arena, q->snapshot->network.proxy) : NULL);
}

void
probe_digest(struct question *q, bool trusted)
{
    const struct rules *rules = &q->snapshot->rules;
    struct fetch f = { .kind = FETCH_FILE, .url = text_or(json_get_text(q->request, "url"), "") };
    struct subject subject = { .kind = SUBJECT_URL,
                               .ecosystem = ecosystem_named(json_get_text(q->request, "ecosystem")),
                               .source = url_redact(q->arena, f.url) };
    struct error error = { "nobody has approved it" };
    const char *digest = NULL;
    bool allowed = trusted || release_foreign_pin(&rules->policy, rules->decisions, &subject, time(NULL));
    if (allowed && fetch_ok(q->arena, q->snapshot, &f, &error)) {
        digest = blob_digest(q->arena, &f.body, trusted ? q->attached : -1);
        error_from_errno(&error, "keep a copy");
    }
    blob_free(&f.body);
    json_put_text(q->arena, q->answer, digest ? "sha256" : "error",
                  digest ? digest : text_format(q->arena, "%s cannot be fetched: %s", subject.source, error.text));
}

static void
list_files(struct question *q, const struct registry *registry, const struct subject *subject, struct json *files)
{
    struct view view = run_view(q->arena, q->run, q->snapshot, subject->ecosystem, registry, subject->name, 0);
    EACH (r, view.project->releases)
        if (ecosystem_same_version(subject->ecosystem, r->version, subject->version))
            json_put_text(q->arena, files, NULL, text_copy(q->arena, release_file_id(q->arena, view.project, r)));
}

void
probe_files(struct question *q)
{
    struct subject subject = subject_from_json(json_get(q->request, "subject"));
    struct json *files = json_array(q->arena);
    const struct policy_section *p = policy_section(&q->snapshot->rules.policy, subject.ecosystem);
    if (!subject_valid(&subject) || !subject_is_release(&subject) || !p->upstream.url)
        return;
    list_files(q, &p->upstream, &subject, files);
    EACH (source, p->sources)
        if (!source->scope || text_starts(text_after(subject.name, source->scope), "/"))
            list_files(q, source, &subject, files);
    json_put(q->arena, q->answer, "files", files);
}
