/*
 * The index for pip and uv (PEP 503, 658, 691 and 700). A file that does not pass is listed as yanked, with the
 * reason, at an address that the gate refuses: a range falls back, and an exact pin learns why.
 */
#include "service/index/index.h"
#include "lib/base/date.h"
#include "lib/base/digest.h"
#include "lib/base/url.h"
#include "lib/command/step.h"
#include "registry/pypi/names.h"
#include "registry/pypi/service/html.h"
#include "registry/pypi/service/staging.h"
#include "registry/pypi/service/wheel.h"
#include "registry/pypi/service/wheel_shape.h"
#include "service/run/screen.h"
#include "service/store/ahead.h"

struct page {
    struct exchange *x;
    struct view view;
    const char *address; /* the gate's own for this page */
    bool through_gate;   /* files that pass are fetched through it too */
    bool yank;
    const char *last_version, *last_reason;
    struct blob_window entries;
};

static const struct registry *
registry_named(struct exchange *x, const char *id)
{
    const struct policy_section *p = policy_section(&x->snapshot->rules.policy, &pypi_ecosystem);
    const struct registry *found = text_eq(id, "simple") && p->upstream.url ? &p->upstream : NULL;
    EACH (source, p->sources)
        if (text_eq(id, registry_id(x->arena, source)))
            found = source;
    return found;
}

static const char *
yank_reason(struct page *p, const struct release *r)
{
    if (p->last_version != r->version) {
        struct verdict v = view_verdict(&p->view, r);
        v.subject.kind = SUBJECT_NONE; /* it gets an id when someone asks for it */
        p->last_reason = index_message(p->x, v);
        p->last_version = r->version;
    }
    return p->last_reason;
}

/* Only the newest few are put into words: a name that is denied may have thousands. */
static const struct json *
entry_for(struct arena *a, struct page *p, const struct release *r)
{
    bool passes = view_passes(&p->view, r), detailed = p->x->arena->size < 4 << 20;
    struct json *entry = json_object(a);
    const struct json *stored = json_parse(a, blob_window_text(a, &p->entries, r->offset, r->len));
    JSON_EACH (member, stored) {
        if (text_eq(member->key, "url") && (!passes || p->through_gate))
            json_put_text(a, entry, "url", text_format(a, "%s%s", p->address, url_encode(a, r->filename)));
        else if (!text_eq(member->key, "upload-time") && (passes || !text_among(member->key, "yanked core-metadata")))
            json_put(a, entry, member->key, member);
    }
    if (r->published)
        json_put_text(a, entry, "upload-time",
                      p->view.project->redated ? date_stamp(a, r->published) : json_get_text(stored, "upload-time"));
    if (!passes && p->yank)
        json_put_text(a, entry, "yanked", detailed ? yank_reason(p, r) : "stopped by pkgwicket");
    return stored ? entry : NULL;
}

static const char *
attribute(struct arena *a, const char *name, const struct json *value)
{
    const struct json *hash = json_get(value, "sha256") ? json_get(value, "sha256") : json_first(value);
    const char *text =
        json_text(hash) ? text_format(a, "%s=%s", hash->key, hash->text) : text_or(json_text(value), "true");
    if (!name)
        return json_text(hash) ? html_escape(a, text_format(a, "#%s", text)) : "";
    return value ? text_format(a, " data-%s=\"%s\"", name, html_escape(a, text)) : "";
}

static const char *
anchor(struct arena *a, const struct json *entry)
{
    static const char *const fields[] = { "requires-python", "yanked", "core-metadata", "upload-time" };
    struct buf out = { .arena = a };
    buf_printf(&out, "<a href=\"%s%s\"", html_escape(a, json_get_text(entry, "url")),
               attribute(a, NULL, json_get(entry, "hashes")));
    for (size_t i = 0; i < COUNT(fields); i++)
        buf_puts(&out, attribute(a, fields[i], json_get(entry, fields[i])));
    buf_printf(&out, ">%s</a><br>\n", json_get_text(entry, "filename"));
    return buf_text(&out);
}

static const char *
file_text(struct arena *a, struct page *p, const struct release *r, bool as_json)
{
    if (as_json && view_passes(&p->view, r) && !p->through_gate && !p->view.project->redated)
        return blob_window_text(a, &p->entries, r->offset, r->len);
    const struct json *entry = entry_for(a, p, r);
    return !entry ? NULL : as_json ? json_render(a, entry) : anchor(a, entry);
}

static const char *
versions_text(struct arena *a, const struct view *view)
{
    struct table seen = { 0 };
    strv versions = { 0 };
    EACH (r, view->project->releases) {
        if (!table_get(&seen, r->version))
            PUSH(a, versions, r->version);
        table_put(a, &seen, r->version, &seen);
    }
    return text_format(a, "[\"%s\"]", strv_join(a, versions, "\",\""));
}

static void
serve_page(struct exchange *x, const struct registry *registry, const char *name)
{
    struct arena *a = x->arena;
    struct http_connection *c = x->connection;
    struct page p = { x, run_view(a, x->run, x->snapshot, &pypi_ecosystem, registry, name, x->view_flags | RUN_SERVED),
                      .yank = true };
    struct verdict absence = view_absence(&p.view, NULL);
    if (absence.reason == REASON_NOT_FOUND && !x->run->options.anonymous) {
        http_respond(c, 404, "Not Found", "", ""); /* another index may have it */
        return;
    }
    if (verdict_stops(absence)) {
        index_refuse(x, absence);
        return;
    }
    run_prefetch(x->run, (struct guess){ &pypi_ecosystem, registry->url, name, "" });
    const struct release *newest = view_best(&p.view, "", VIEW_ANY);
    if (newest && !view_best(&p.view, "", VIEW_PASSING) && !view_passes(&p.view, newest)) {
        /* Nothing to fall back to. pip shows a reason only when it is refused a file, so it is left to ask for one. */
        p.yank = !x->run->options.anonymous || !text_starts(http_header(&x->request, "user-agent"), "pip/");
        if (p.yank)
            run_stop(a, x->run, x->snapshot, view_verdict(&p.view, newest));
    }
    p.address = text_format(a, "http://%s" URL_GATE_SEGMENT "/pip/%s/%s/", index_authority(x),
                            registry->url == policy_section(&x->snapshot->rules.policy, &pypi_ecosystem)->upstream.url
                                ? "simple"
                                : registry_id(a, registry),
                            name);
    p.through_gate = x->run->options.elevated ||
                     (!x->run->options.locking && network_credential(&x->snapshot->network, registry->url));

    p.entries.blob = &p.view.project->entries;
    bool as_json = strstr(text_or(http_header(&x->request, "accept"), ""), "v1+json");
    http_begin(c, as_json ? "Content-Type: application/vnd.pypi.simple.v1+json\r\n"
                          : "Content-Type: text/html; charset=utf-8\r\n");
    http_put(c, as_json
                    ? text_format(a, "{\"meta\":{\"api-version\":\"1.1\"},\"name\":\"%s\",\"versions\":%s,\"files\":[",
                                  name, versions_text(a, &p.view))
                    : text_format(a,
                                  "<!DOCTYPE html>\n<html><head><meta name=\"pypi:repository-version\" "
                                  "content=\"1.1\"><title>Links for %s</title></head><body>\n",
                                  name));
    const char *separator = "";
    EACH (r, p.view.project->releases) {
        SCRATCH(scratch);
        if (staging_hides(x->run, &p.view, r))
            continue;
        const char *text = file_text(&scratch, &p, r, as_json);
        if (!text) {
            c->closing = true;
            return;
        }
        http_put(c, separator);
        http_put(c, text);
        separator = as_json ? "," : "";
    }
    http_put(c, as_json ? "]}" : "</body></html>\n");
    http_end(c);
}

/* pip would fetch such a requirement itself, and build it: git and file: addresses pass no proxy. */
static struct verdict
screen_requirements(struct exchange *x, const struct release *r, const char *name, const struct blob *file,
                    bool metadata)
{
    struct arena *a = x->arena;
    packagev requirements = { 0 };
    struct error error = { "its metadata is too large" };
    const char *text = metadata && file->len < 16 << 20 ? blob_text(a, file, 0, file->len) : NULL;
    if (text && strlen(text) == file->len)
        wheel_read_metadata(a, text, &requirements);
    else if ((metadata || !wheel_read(a, file, &requirements, &error)) && x->run->options.elevated)
        return verdict_stop(a, REASON_UNAVAILABLE, "Choose another release.", "%s cannot be judged: %s.", r->filename,
                            error.text);
    if (!metadata && x->run->options.elevated && !wheel_shape_check(file, name, &error))
        return verdict_stop(a, REASON_BAD_NAME, "Choose another release, or install it without sudo.",
                            "root does not install %s: %s.", r->filename, error.text);
    return screen_wheel(a, x->run, x->snapshot, requirements,
                        text_format(a, "pip package \"%s\" %s", name, r->version));
}

/* NULL if it cannot be had, in which case the request has been answered. */
static const struct blob *
find_or_fetch(struct exchange *x, const struct project *project, const char *url, struct blob *fetched)
{
    const struct blob *file = ahead_find(project, url);
    if (!file)
        file = staging_kept(x->run, url);
    if (!file && index_fetch(x, url, fetched))
        file = fetched;
    return file;
}

static void
serve_file(struct exchange *x, const struct view *view, const struct release *r, bool metadata)
{
    const struct run_options *options = &x->run->options;
    const char *name = view->project->name, *url = json_get_text(release_entry(x->arena, view->project, r), "url");
    struct verdict v = view_verdict(view, r);
    if (!verdict_stops(v) && options->elevated && !r->wheel)
        v = staging_judge_source(x->run, view, r);
    if (verdict_stops(v)) {
        index_refuse(x, v);
        return;
    }
    if (!r->wheel && !metadata && staging_takes_source(x->run, view, r)) {
        http_respond(x->connection, 403, "pkgwicket builds this first", "", "");
        return;
    }

    AUTO_BLOB(fetched);
    url = metadata && url ? wheel_metadata_url(x->arena, url) : url;
    const struct blob *file = find_or_fetch(x, view->project, url, &fetched);
    if (!file)
        return;
    if ((r->wheel || metadata) && !(x->view_flags & VIEW_EXEMPT))
        v = screen_requirements(x, r, name, file, metadata);
    if (verdict_stops(v)) {
        index_refuse(x, v);
        return;
    }
    if (!metadata)
        staging_note_served(x->run, view, r);
    http_send_blob(x->connection, "", file);
    if (file == &fetched)
        staging_keep(x->run, url, &fetched);
}

/* With URL, only the file that the registry keeps at that address will do. */
static bool
serve_named_file(struct exchange *x, const struct registry *registry, const char *name, const char *filename,
                 const char *url)
{
    struct arena *a = x->arena;
    bool metadata = text_ends(filename, ".metadata");
    filename = text_slice(a, filename, strlen(filename) - (metadata ? strlen(".metadata") : 0));
    struct view view = run_view(a, x->run, x->snapshot, &pypi_ecosystem, registry, name, x->view_flags);
    if (view.project->state == PROJECT_UNAVAILABLE && !url) {
        index_refuse(x, view_absence(&view, NULL));
        return true;
    }
    EACH (r, view.project->releases) {
        const char *own =
            text_eq(r->filename, filename) ? json_get_text(release_entry(a, view.project, r), "url") : NULL;
        own = url_normal(a, own && metadata ? wheel_metadata_url(a, own) : own);
        if (own && (!url || text_eq(url_decode(a, url_normal(a, url)), url_decode(a, own)))) {
            serve_file(x, &view, r, metadata);
            return true;
        }
    }
    return false;
}

void
pip_index_serve(struct exchange *x, const char *path)
{
    strv parts = text_split(x->arena, path, "/");
    const struct registry *registry = parts.n ? registry_named(x, parts.v[0]) : NULL;
    const char *name = parts.n > 1 ? pypi_ecosystem.name_normal(x->arena, url_decode(x->arena, parts.v[1])) : NULL;
    if (!registry)
        index_refuse(x, index_no_registry(x->arena, &pypi_ecosystem));
    else if (parts.n == 2 && pypi_ecosystem.name_valid(name))
        serve_page(x, registry, name);
    else if (parts.n != 3 || !pypi_ecosystem.name_valid(name) ||
             !serve_named_file(x, registry, name, url_decode(x->arena, parts.v[2]), NULL))
        http_respond(x->connection, 404, "Not Found", "", "");
}

static bool
serve_url_of(struct exchange *x, const struct registry *registry, const char *url)
{
    struct arena *a = x->arena;
    const char *page = text_after(url_normal(a, url), registry->url),
               *filename = url_decode(a, text_basename(text_slice(a, url, strcspn(url, "?#"))));
    const char *name =
        page && text_ends(page, "/") ? pypi_ecosystem.name_normal(a, text_slice(a, page, strlen(page) - 1)) : NULL;
    if (pypi_ecosystem.name_valid(name)) {
        serve_page(x, registry, name);
        return true;
    }
    /* The name ends at a dash that a digit follows, and may hold such dashes itself. */
    int tries = 0;
    for (const char *dash = filename; *dash && (dash = strchr(dash + 1, '-')) && tries < 4;) {
        name = pypi_ecosystem.name_normal(a, text_slice(a, filename, (size_t)(dash - filename)));
        if (strspn(dash + 1, TEXT_DIGITS) && pypi_ecosystem.name_valid(name) && ++tries &&
            serve_named_file(x, registry, name, filename, url))
            return true;
    }
    return false;
}

/* Only a registry on loopback can have plain HTTP addresses, and only those reach a proxy whole. */
bool
pip_index_serve_url(struct exchange *x, const char *url)
{
    const struct policy_section *p = policy_section(&x->snapshot->rules.policy, &pypi_ecosystem);
    if (text_starts(p->upstream.url, "http:") && serve_url_of(x, &p->upstream, url))
        return true;
    EACH (source, p->sources)
        if (text_starts(source->url, "http:") && serve_url_of(x, source, url))
            return true;
    return false;
}
