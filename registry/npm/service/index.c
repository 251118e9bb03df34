#include "registry/npm/service/index.h"

#include "lib/base/url.h"
#include "lib/command/step.h"
#include "registry/npm/names.h"
#include "registry/npm/service/manifest.h"
#include "registry/npm/service/protocol.h"
#include "registry/npm/service/screen.h"
#include "service/index/proxy.h"
#include "service/index/route.h"

/* Will an npm that was started past the wrappers skip install scripts of this release? */
static bool
skips_scripts(struct exchange *x, const struct project *p, const struct release *r)
{
    if (!x->run->options.anonymous || exchange_is_exempt(x))
        return false;
    if (text_eq(http_header(&x->request, "npm-command"), "exec"))
        return false;
    if (!npm_manifest_has_scripts(release_entry(x->arena, p, r)))
        return false;
    const struct policy_section *section = policy_section(&x->snapshot->rules.policy, &npm_ecosystem);
    return !patterns_match(&section->scripts, p->name, r->version, false);
}

/* npm shows a notice only with an answer that it may not store. */
static const char *
scripts_notice(struct exchange *x, const struct project *p, const struct release *r)
{
    if (!skips_scripts(x, p, r))
        return "";
    return text_format(x->arena, "Cache-Control: no-store\r\nnpm-notice: pkgwicket: %s\r\n",
                       release_skipped_scripts(x->arena, STRV(x->arena, p->name)));
}

static void
send_tarball(struct exchange *x, const struct project *p, const struct release *r)
{
    struct arena *a = x->arena;
    AUTO_BLOB(file);
    if (!exchange_fetch(x, npm_manifest_tarball(release_entry(a, p, r)), &file))
        return;

    struct json *item = run_item(a, p, r);
    struct verdict v = ALLOW;
    if (!exchange_is_exempt(x))
        v = npm_screen_tarball(a, x->run, x->snapshot, &file, item);
    if (verdict_stops(v)) {
        exchange_refuse(x, v);
        return;
    }
    run_fetched(x->run, item);
    http_send_blob(x->connection, scripts_notice(x, p, r), &file);
}

/* FILENAME is BASE-VERSION.tgz, where BASE is the name without its scope. */
static const struct release *
release_of_tarball(const struct view *view, const char *filename)
{
    const char *rest = text_after(text_after(filename, text_basename(view->project->name)), "-");
    if (!text_ends(rest, ".tgz"))
        return NULL;
    return view_find(view, text_slice(view->arena, rest, strlen(rest) - strlen(".tgz")));
}

static void
serve_tarball(struct exchange *x, const struct view *view, const char *filename)
{
    const struct project *p = view->project;
    const struct release *r = release_of_tarball(view, filename);
    if (!r)
        exchange_refuse(x, verdict_stop(x->arena, REASON_NOT_FOUND, "Choose another release.",
                                        "the registry lists no %.200s for npm package \"%s\".", filename, p->name));
    else if (!view_passes(view, r))
        exchange_refuse(x, view_verdict(view, r));
    else
        send_tarball(x, p, r);
}

/* What a request's path asks for. */
struct wanted {
    const char *name;
    const char *tarball; /* its file's name, or NULL for the document */
    bool api;            /* the path starts with "/-/" */
};

static struct wanted
read_path(struct arena *a, const char *target)
{
    const char *path = url_decode(a, route_path(a, target));
    const char *mark = strstr(path, "/-/");
    if (!mark || mark == path)
        return (struct wanted){ .name = text_or(text_after(path, "/"), ""), .api = mark == path };

    /* A tarball may have the upstream's own path before its package's name. */
    const char *directory = text_slice(a, path, (size_t)(mark - path));
    const char *scope = text_basename(text_dirname(a, directory));
    struct wanted wanted = { .name = text_basename(directory), .tarball = text_basename(path) };
    if (text_starts(scope, "@"))
        wanted.name = text_format(a, "%s/%s", scope, wanted.name);
    return wanted;
}

/* Such a command as `npm view` shows the fields that an install does not read. */
static bool
wants_all_fields(struct exchange *x, struct wanted wanted)
{
    if (wanted.tarball || !x->run->options.anonymous)
        return false;
    return !text_among(http_header(&x->request, "npm-command"), "install ci update exec uninstall dedupe prune");
}

static void
serve_package(struct exchange *x, const struct registry *registry, struct wanted wanted)
{
    unsigned flags = x->view_flags | RUN_SERVED;
    if (wants_all_fields(x, wanted))
        flags |= RUN_WHOLE;

    struct view view = run_view(x->arena, x->run, x->snapshot, &npm_protocol, registry, wanted.name, flags);
    struct verdict absence = view_absence(&view, NULL);
    if (verdict_stops(absence))
        exchange_refuse(x, absence);
    else if (wanted.tarball)
        serve_tarball(x, &view, wanted.tarball);
    else
        npm_document_serve(x, &view);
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

/* npm in a stage sends every URL's path to its registry. NULL unless PATH is that of an approved one. */
static const struct foreign *
approved_at(struct exchange *x, const char *path)
{
    if (!x->run->options.elevated)
        return NULL;
    foreignv sources = proxy_approved(x, &npm_protocol, SUBJECT_URL);
    EACH (source, sources) {
        struct url url;
        if (!url_parse(x->arena, source->source, &url))
            continue;
        if (text_eq(route_path(x->arena, url.path), path))
            return source;
    }
    return NULL;
}

void
npm_index_serve_bare(struct exchange *x, const char *target)
{
    struct arena *a = x->arena;
    const struct foreign *source = approved_at(x, route_path(a, target));
    if (source) {
        proxy_serve_approved(x, &npm_protocol, source, source->source);
        return;
    }

    struct wanted wanted = read_path(a, target);
    bool installs_nothing = wanted.api || !text_among(x->request.method, "GET HEAD");
    const struct registry *registry = run_registry(x->run, &x->snapshot->rules.policy, &npm_protocol, wanted.name);
    if (!registry)
        exchange_refuse(x, run_no_registry(a, &npm_ecosystem));
    else if (installs_nothing && text_starts(target, "/"))
        send_on(x, registry->url, target);
    else if (!npm_ecosystem.name_valid(wanted.name))
        exchange_not_found(x);
    else
        serve_package(x, registry, wanted);
}

/* npm has been given this path for a scope whose own registry the policy does not know. REST is SCOPE/URL/... */
static struct verdict
judge_scope(struct exchange *x, const char *rest)
{
    struct arena *a = x->arena;
    strv parts = text_split(a, route_path(a, rest), "/");
    struct index_use index = { .url = "", .where = "npm's configuration" };
    if (parts.n > 0)
        index.scope = parts.v[0];
    if (parts.n > 1)
        index.url = url_decode(a, parts.v[1]);

    struct verdict v = step_index_hold(a, &npm_ecosystem, &index, &x->snapshot->rules.policy);
    if (verdict_stops(v))
        return v;
    return run_no_registry(a, &npm_ecosystem);
}

bool
npm_index_serve(struct exchange *x, const char *target)
{
    const char *scope = text_after(target, "/scope/");
    const char *rest = text_after(target, NPM_INDEX_PATH);
    if (scope)
        exchange_refuse(x, judge_scope(x, scope));
    else if (rest)
        npm_index_serve_bare(x, rest);
    else
        return false;
    return true;
}
