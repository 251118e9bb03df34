#include "service/run/screen.h"

#include "registry/npm/names.h"
#include "registry/npm/service/contents.h"
#include "registry/pypi/names.h"
#include "registry/pypi/service/staging.h"
#include "registry/pypi/service/wheel.h"
#include "registry/pypi/service/wheel_shape.h"

/* VERSION may be NULL. CARRIER, if given, is what has the package inside it. */
static struct verdict
judge_name(struct arena *a, const struct snapshot *s, const struct ecosystem *ecosystem, const char *name,
           const char *version, const char *carrier)
{
    const struct policy *policy = &s->rules.policy;
    if (!name)
        return ALLOW;
    if (!ecosystem->version_valid(version))
        version = NULL;
    const char *advisory = advisories_find(&s->feed, ecosystem, name, version, policy->ignored_advisories);
    struct verdict v = release_denial(a, policy, ecosystem, name, version);
    if (advisory)
        v = verdict_stop(a, REASON_MALICIOUS, "Do not install it.", "%s package \"%s\" %s is known malware (%s).",
                         ecosystem_name(ecosystem), name, text_or(version, "of any version"), advisory);
    if (verdict_stops(v) && carrier)
        v.cause = text_format(a, "%s It is bundled in %s.", v.cause, carrier);
    return v;
}

static bool
is_approved(const struct snapshot *s, const struct verdict *hold)
{
    return release_foreign_pin(&s->rules.policy, s->rules.decisions, &hold->subject, time(NULL)) != NULL;
}

struct verdict
screen_wheel(struct arena *a, struct run *run, const struct snapshot *s, packagev requirements, const char *parent)
{
    EACH (requirement, requirements) {
        if (requirement->origin == ORIGIN_REGISTRY)
            continue;
        struct verdict hold = release_foreign(a, &pypi_ecosystem, requirement, parent);
        if (is_approved(s, &hold)) {
            staging_want_requirement(run, requirement);
            continue;
        }
        /* Under a marker, pip may never follow it. If it does, the proxy or git's settings stop it; a path has no such
         * guard. */
        bool guarded = text_among(requirement->source, "http://* https://* git+https://* git+ssh://*");
        if (!requirement->conditional || !guarded)
            return hold;
    }
    return ALLOW;
}

static struct verdict
screen_bundled(struct arena *a, const struct snapshot *s, const struct npm_contents *contents, const char *carrier)
{
    EACH (each, contents->bundled) {
        const struct npm_bundled *bundled = *each;
        struct verdict v = judge_name(a, s, &npm_ecosystem, bundled->name, bundled->version, carrier);
        if (!verdict_stops(v) && !text_eq(bundled->folder, bundled->name))
            v = judge_name(a, s, &npm_ecosystem, bundled->folder, bundled->version, carrier);
        if (verdict_stops(v))
            return v;
    }
    return ALLOW;
}

/* npm follows what a shrinkwrap or a file's own package.json says, without asking the index. */
static struct verdict
screen_sources(struct arena *a, const struct snapshot *s, const struct npm_contents *contents, const char *parent,
               struct json *item)
{
    struct json *repositories = json_object(a);
    packagev foreign = npm_contents_foreign(contents);
    EACH (package, foreign) {
        struct verdict hold = release_foreign(a, &npm_ecosystem, package, parent);
        if (!is_approved(s, &hold))
            return hold;
        if (package->origin == ORIGIN_GIT && package->name)
            json_put_text(a, repositories, package->name, hold.subject.source);
    }
    json_put(a, item, "repositories", repositories);
    return ALLOW;
}

/* A file that is not the registry's is what its package.json says. */
static struct verdict
take_own_name(struct arena *a, const struct snapshot *s, const struct npm_contents *contents, struct json *item)
{
    const char *name = json_get_text(contents->manifest, "name");
    const char *version = json_get_text(contents->manifest, "version");
    if (!npm_ecosystem.name_valid(name))
        return verdict_stop(a, REASON_BAD_NAME, "Give it one in its package.json.",
                            "the npm package in %s has no valid name.", json_get_text(item, "source"));
    json_put_text(a, item, "name", name);
    json_put_text(a, item, "version", npm_ecosystem.version_valid(version) ? version : "0.0.0");
    return judge_name(a, s, &npm_ecosystem, name, version, NULL);
}

struct verdict
screen_tarball(struct arena *a, struct run *run, const struct snapshot *s, const struct blob *tarball,
               struct json *item)
{
    struct npm_contents contents;
    struct error error;
    const char *what = json_get_text(item, "source");
    if (!what)
        what = text_format(a, "npm package \"%s\" %s", json_get_text(item, "name"), json_get_text(item, "version"));
    if (!npm_contents_read(a, tarball, &contents, &error))
        return verdict_stop(a, REASON_UNAVAILABLE, "Choose another release.", "%s cannot be judged: %s.", what,
                            error.text);

    struct json *paths = json_array(a);
    EACH (bundled, contents.bundled)
        json_put_text(a, paths, NULL, (*bundled)->path);
    json_put(a, item, "bundled", paths);
    json_put_text(a, item, "manifest", contents.manifest_digest);

    struct verdict v = screen_bundled(a, s, &contents, what);
    if (!verdict_stops(v) && json_get_text(item, "source"))
        v = take_own_name(a, s, &contents, item);
    if (!verdict_stops(v) && run->options.elevated)
        v = screen_sources(a, s, &contents, what, item);
    return v;
}

static struct verdict
screen_attached_wheel(struct question *q, const struct blob *file)
{
    struct arena *a = q->arena;
    const char *name = text_or(json_get_text(q->request, "name"), ""), *version = json_get_text(q->request, "version");
    const char *what = text_format(a, "pip package \"%s\" %s", name, text_or(version, ""));
    packagev requirements = { 0 };
    struct error error;
    if (!wheel_read(a, file, &requirements, &error) || !wheel_shape_check(file, name, &error))
        return verdict_stop(a, REASON_BAD_NAME, "Check the file.", "%s cannot be judged: %s.", what, error.text);
    struct verdict v = judge_name(a, q->snapshot, &pypi_ecosystem, name, version, NULL);
    return verdict_stops(v) ? v : screen_wheel(a, q->run, q->snapshot, requirements, what);
}

static struct verdict
screen_attached_tarball(struct question *q, const struct blob *file)
{
    struct json *item = json_object(q->arena);
    json_put_text(q->arena, item, "source", text_or(json_get_text(q->request, "source"), "a file"));
    struct verdict v = screen_tarball(q->arena, q->run, q->snapshot, file, item);
    if (!verdict_stops(v))
        run_fetched(q->run, item);
    return v;
}

void
screen_file(struct question *q)
{
    struct arena *a = q->arena;
    const struct ecosystem *ecosystem = ecosystem_named(json_get_text(q->request, "ecosystem"));
    struct blob file;
    verdictv stops = { 0 };
    if (!blob_of_file(q->attached, &file))
        json_put_text(a, q->answer, "error", "no file came with the request");
    else if (ecosystem == &pypi_ecosystem)
        verdicts_add(a, &stops, screen_attached_wheel(q, &file));
    else if (ecosystem == &npm_ecosystem)
        verdicts_add(a, &stops, screen_attached_tarball(q, &file));
    else
        json_put_text(a, q->answer, "error", "the request has no ecosystem");
    json_put(a, q->answer, "stops", verdicts_to_json(a, stops));
}

void
screen_names(struct question *q)
{
    struct arena *a = q->arena;
    const struct ecosystem *ecosystem = ecosystem_named(json_get_text(q->request, "ecosystem"));
    if (ecosystem == NULL) {
        json_put_text(a, q->answer, "error", "the request has no ecosystem");
        return;
    }
    verdictv stops = { 0 };
    JSON_EACH (package, json_get(q->request, "packages"))
        if (stops.n < 100)
            verdicts_add(a, &stops,
                         judge_name(a, q->snapshot, ecosystem, json_get_text(package, "name"),
                                    json_get_text(package, "version"), json_get_text(package, "carrier")));
    json_put(a, q->answer, "stops", verdicts_to_json(a, stops));
}
