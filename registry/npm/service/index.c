/* The index for npm: documents without the releases that do not pass, and the tarballs of those that do. */
#include "service/index/index.h"
#include "lib/base/date.h"
#include "lib/base/url.h"
#include "registry/npm/names.h"
#include "registry/npm/service/manifest.h"
#include "service/run/screen.h"

static const char *
tarball_name(struct arena *a, const char *name, const char *version)
{
    return text_format(a, "%s/-/%s-%s.tgz", name, text_basename(name), version);
}

/* A root npm writes no lockfile, so its tarballs can carry the gate's address, wherever the registry keeps them. */
static const char *
entry_text(struct arena *a, struct exchange *x, const struct project *p, const struct release *r,
           struct blob_window *entries)
{
    const char *text = blob_window_text(a, entries, r->offset, r->len);
    if (!text || !x->run->options.elevated)
        return text;
    const struct json *entry = json_parse(a, text);
    JSON_EACH (member, json_get(entry, "dist"))
        if (text_eq(member->key, "tarball"))
            ((struct json *)member)->text = text_format(a, "http://%s" URL_GATE_SEGMENT "/npm/%s", index_authority(x),
                                                        tarball_name(a, p->name, r->version));
    return entry ? json_render(a, entry) : NULL;
}

static const char *
head_text(struct arena *a, const struct view *view)
{
    struct json *head = json_object(a), *tags = json_object(a);
    const struct release *latest = view_best(view, "latest", VIEW_PASSING);
    if (latest)
        json_put_text(a, tags, "latest", latest->version);
    size_t count = 0;
    JSON_EACH (tag, json_get(view->project->head, "dist-tags")) {
        const struct release *r = tag->key && json_text(tag) && ++count < 200 && !text_eq(tag->key, "latest")
                                      ? view_find(view, tag->text)
                                      : NULL;
        if (r && view_passes(view, r))
            json_put(a, tags, tag->key, tag);
    }
    json_put_text(a, head, "name", view->project->name);
    JSON_EACH (member, view->project->head)
        if (!text_eq(member->key, "dist-tags"))
            json_put(a, head, member->key, member);
    json_put(a, head, "dist-tags", tags);
    const char *text = json_render(a, head);
    return text_slice(a, text, strlen(text) - 1);
}

/* An npm that was started past the wrappers has only this header to tell it what it cannot see. */
static const char *
notice(struct exchange *x, const struct view *view)
{
    const struct release *hidden = x->run->options.anonymous ? view_best(view, ">=0", VIEW_HIDDEN) : NULL;
    struct verdict v = hidden ? view_verdict(view, hidden) : ALLOW;
    if (!hidden || (v.reason != REASON_RELEASE_TOO_NEW && hidden != view_best(view, "", VIEW_ANY)))
        return "";
    v.subject.kind = SUBJECT_NONE; /* it gets an id when someone asks for it */
    char *message = text_format(x->arena, "%.1500s", index_message(x, v));
    for (char *p = message; *p; p++)
        if (*p < ' ' || *p > '~')
            *p = '?';
    return text_format(x->arena, "npm-notice: %s\r\n", message);
}

static void
send_document(struct exchange *x, const struct view *view)
{
    struct http_connection *c = x->connection;
    const struct project *p = view->project;
    struct blob_window entries = { .blob = &p->entries };
    http_begin(c, text_format(x->arena, "Content-Type: application/json\r\n%s", notice(x, view)));
    http_put(c, head_text(x->arena, view));
    for (int times = 0; times < 2; times++) {
        const char *separator = "\"";
        http_put(c, times ? "},\"time\":{" : ",\"versions\":{");
        EACH (r, p->releases) {
            SCRATCH(scratch);
            if (!view_passes(view, r) || (times && !r->published))
                continue;
            const char *value = times ? text_format(&scratch, "\"%s\"", date_stamp(&scratch, r->published))
                                      : entry_text(&scratch, x, p, r, &entries);
            if (!value) {
                c->closing = true;
                return;
            }
            http_put(c, separator);
            http_put(c, r->version);
            http_put(c, "\":");
            http_put(c, value);
            separator = ",\"";
        }
    }
    http_put(c, "}}");
    http_end(c);
}

static void
serve_document(struct exchange *x, const struct view *view)
{
    EACH (r, view->project->releases) {
        if (view_passes(view, r)) {
            send_document(x, view);
            return;
        }
    }
    const struct release *newest = view_best(view, "", VIEW_ANY);
    index_refuse(x, view_verdict(view, newest ? newest : view->project->releases.v));
}

/* npm shows a notice only with an answer that it may not store. */
static const char *
scripts_notice(struct exchange *x, const char *name, const char *version, const struct json *entry)
{
    if (!x->run->options.anonymous || (x->view_flags & VIEW_EXEMPT) || !npm_manifest_has_scripts(entry) ||
        text_eq(http_header(&x->request, "npm-command"), "exec") ||
        patterns_match(&policy_section(&x->snapshot->rules.policy, &npm_ecosystem)->scripts, name, version, false))
        return "";
    return text_format(x->arena, "Cache-Control: no-store\r\nnpm-notice: pkgwicket: %s\r\n",
                       release_skipped_scripts(x->arena, STRV(x->arena, name)));
}

static void
send_tarball(struct exchange *x, const struct view *view, const struct release *r, const struct blob *file)
{
    struct arena *a = x->arena;
    const struct project *p = view->project;
    struct json *item = json_object(a);
    json_put_text(a, item, "name", p->name);
    json_put_text(a, item, "version", r->version);
    json_put_text(a, item, "file", release_file_id(a, p, r));
    json_put_number(a, item, "published", r->published);

    struct verdict v = ALLOW;
    if (!(x->view_flags & VIEW_EXEMPT))
        v = screen_tarball(a, x->run, x->snapshot, file, item);
    if (verdict_stops(v)) {
        index_refuse(x, v);
        return;
    }
    run_fetched(x->run, item);
    http_send_blob(x->connection, scripts_notice(x, p->name, r->version, release_entry(a, p, r)), file);
}

static void
serve_tarball(struct exchange *x, const struct view *view, const char *filename)
{
    const struct project *p = view->project;
    const char *version = text_after(text_after(filename, text_basename(p->name)), "-");
    const struct release *r =
        text_ends(version, ".tgz") ? view_find(view, text_slice(x->arena, version, strlen(version) - 4)) : NULL;
    const struct json *entry = r ? release_entry(x->arena, p, r) : NULL;
    AUTO_BLOB(file);
    if (!r) {
        index_refuse(x, verdict_stop(x->arena, REASON_NOT_FOUND, "Choose another release.",
                                     "the registry lists no %.200s for npm package \"%s\".", filename, p->name));
    } else if (!view_passes(view, r)) {
        index_refuse(x, view_verdict(view, r));
    } else if (index_fetch(x, npm_manifest_tarball(entry), &file)) {
        send_tarball(x, view, r, &file);
    }
}

/* Audits, searches and the like install nothing, and go to the upstream itself. */
static void
send_on(struct exchange *x, const char *upstream, const char *path)
{
    const char *target = url_normal(x->arena, text_format(x->arena, "%s%s", upstream, path + 1));
    if (target && !strstr(url_decode(x->arena, path), ".."))
        http_respond(x->connection, 307, "Temporary Redirect", text_format(x->arena, "Location: %s\r\n", target), "");
    else
        http_respond(x->connection, 400, "Bad Request", "", "");
}

void
npm_index_serve(struct exchange *x, const char *target)
{
    struct arena *a = x->arena;
    const char *path = url_decode(a, text_slice(a, target, strcspn(target, "?"))), *mark = strstr(path, "/-/");
    const char *name = text_or(text_after(path, "/"), "");
    if (mark && mark > path) { /* a tarball, perhaps with the upstream's own path before its name */
        const char *folder = text_slice(a, path, (size_t)(mark - path)),
                   *scope = text_basename(text_dirname(a, folder));
        name = *scope == '@' ? text_format(a, "%s/%s", scope, text_basename(folder)) : text_basename(folder);
    }
    const struct registry *registry = run_registry(x->run, &x->snapshot->rules.policy, &npm_ecosystem, name);
    if (!registry) {
        index_refuse(x, index_no_registry(a, &npm_ecosystem));
    } else if (*target == '/' && (mark == path || !text_among(x->request.method, "GET HEAD"))) {
        send_on(x, registry->url, target);
    } else if (!npm_ecosystem.name_valid(name)) {
        http_respond(x->connection, 404, "Not Found", "", "");
    } else {
        const char *command = http_header(&x->request, "npm-command");
        bool whole =
            !mark && x->run->options.anonymous && !text_among(command, "install ci update exec uninstall dedupe prune");
        struct view view = run_view(a, x->run, x->snapshot, &npm_ecosystem, registry, name,
                                    x->view_flags | RUN_SERVED | (whole ? RUN_WHOLE : 0));
        struct verdict absence = view_absence(&view, NULL);
        if (verdict_stops(absence))
            index_refuse(x, absence);
        else if (mark)
            serve_tarball(x, &view, text_basename(path));
        else
            serve_document(x, &view);
    }
}
