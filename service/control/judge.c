#include "service/control/judge.h"

#include "lib/base/url.h"
#include "lib/command/step.h"
#include "registry/apt/names.h"
#include "registry/npm/names.h"
#include "registry/npm/service/manifest.h"
#include "registry/pypi/holds.h"
#include "registry/pypi/names.h"
#include "registry/pypi/service/staging.h"
#include "service/base/thread.h"
#include "service/index/index.h"

enum { MAX_PACKAGES = 20000 };

/* One package's question and answer. Each has its own arena, as they are judged side by side. */
struct item {
    struct arena arena;
    const struct json *package;
    struct verdict verdict, observed;
    const char *version;
    bool build;
};

struct batch {
    struct question *q;
    const struct ecosystem *ecosystem;
    struct item *items;
    atomic_bool outage;
};

static struct verdict
no_such_release(const struct view *view, const char *range)
{
    const struct project *p = view->project;
    const struct release *newest = view_best(view, "", VIEW_PASSING);
    const char *version = release_pinned(p->ecosystem, range);
    const char *advisory = version ? advisories_find(&view->snapshot->feed, p->ecosystem, p->name, version,
                                                     view->snapshot->rules.policy.ignored_advisories)
                                   : NULL;
    const char *next = newest ? text_format(view->arena, "The newest release that passes is %s%s%s.", p->name,
                                            p->ecosystem->pin, newest->version)
                              : "Check the version.";
    if (advisory)
        return verdict_stop(view->arena, REASON_MALICIOUS, next, "%s package \"%s\" %s is known malware (%s).",
                            ecosystem_name(p->ecosystem), p->name, version, advisory);
    return verdict_stop(view->arena, REASON_NOT_FOUND, next, "%s package \"%s\" has no release that fits \"%.200s\".",
                        ecosystem_name(p->ecosystem), p->name, range);
}

/* Is HASH, in any of the forms that lockfiles have, this release's? -1 if the two cannot be compared. */
static int
has_hash(struct arena *a, const struct json *entry, const char *hash)
{
    const struct json *dist = json_get(entry, "dist");
    const char *sha256 = json_get_text(json_get(entry, "hashes"), "sha256"), *shasum = json_get_text(dist, "shasum");
    if (!dist)
        return url_like(hash) ? text_eq(hash, json_get_text(entry, "url"))
               : sha256       ? text_eq(text_lower(a, sha256), hash)
                              : -1;
    strv own = text_split(a, json_get_text(dist, "integrity"), " ");
    EACH (each, own)
        if (strncmp(*each, hash, strcspn(hash, "-") + 1) == 0)
            return text_eq(*each, hash);
    if (!shasum || !text_starts(hash, "sha1-"))
        return -1;
    struct buf bytes = text_base64_decode(a, hash + 5), hex = { .arena = a };
    for (size_t i = 0; i < bytes.len; i++)
        buf_printf(&hex, "%02x", (unsigned char)bytes.data[i]);
    return text_eq(buf_text(&hex), shasum);
}

static struct verdict
elsewhere(struct item *item, const struct ecosystem *ecosystem)
{
    struct package package = { .origin = ORIGIN_URL,
                               .name = json_get_text(item->package, "name"),
                               .source = text_or(json_get_text(item->package, "source"), "another file") };
    return release_foreign(&item->arena, ecosystem, &package, "the lockfile");
}

/* A lockfile names files, and its manager asks no index. So each file must be one that the registry has, and pass. */
static struct verdict
judge_files(struct item *item, const struct view *view, const char *version)
{
    struct arena *a = &item->arena;
    const struct project *p = view->project;
    const char *source = json_get_text(item->package, "source");
    bool from_registry = !source || json_get_bool(item->package, "rerouted");
    strv hashes = json_get_strings(a, item->package, "hashes");
    size_t matched = 0, comparable = 0;
    EACH (r, p->releases) {
        if (!ecosystem_same_version(p->ecosystem, r->version, version))
            continue;
        SCRATCH(scratch);
        const struct json *entry = release_entry(&scratch, p, r);
        size_t before = matched;
        from_registry |= text_eq(source, text_or(npm_manifest_tarball(entry), json_get_text(entry, "url")));
        EACH (hash, hashes) {
            int same = has_hash(&scratch, entry, *hash);
            matched += same > 0;
            comparable += same >= 0;
        }
        if ((matched > before || !comparable) && !view_passes(view, r))
            return view_verdict(view, r);
    }
    bool same = p->ecosystem == &npm_ecosystem ? matched && matched == comparable : matched >= hashes.n;
    return (comparable ? same : from_registry) || !source ? ALLOW : elsewhere(item, p->ecosystem);
}

/* A typed --no-binary puts a source in the place of a wheel, which takes a person's word even with a sandbox. */
static struct verdict
judge_typed_build(struct item *item, const struct view *view, const struct release *r)
{
    item->build = view_build_right(view, r, false) == BUILD_TRUSTED;
    if (item->build)
        return ALLOW;
    return pypi_build_hold(&item->arena, view->project->name, r->version, "is to be built from source");
}

static bool
has_source(const struct view *view, const struct release *release)
{
    EACH (r, view->project->releases)
        if (!r->wheel && text_eq(r->version, release->version))
            return true;
    return false;
}

/* With "unsatisfied", the manager has already found nothing for this range, so whatever it could not see is the cause.
 */
static struct verdict
judge_in(struct item *item, const struct view *view, struct run_options options)
{
    const struct ecosystem *e = view->project->ecosystem;
    const char *range = text_or(json_get_text(item->package, "range"), "");
    bool locked = json_get_bool(item->package, "locked"), unsatisfied = json_get_bool(item->package, "unsatisfied");
    struct verdict v = view_absence(view, release_pinned(e, range));
    const struct release *best = view_best(view, range, VIEW_ANY), *passing = view_best(view, range, VIEW_PASSING);
    if (!verdict_stops(v) && !best)
        v = no_such_release(view, range);
    if (!best)
        return v.reason == REASON_NOT_FOUND && json_get_text(item->package, "source") &&
                       !json_get_bool(item->package, "rerouted")
                   ? elsewhere(item, e)
                   : v;

    v = view_verdict(view, best);
    bool only_prerelease =
        passing && e == &pypi_ecosystem && e->is_prerelease(passing->version) && !e->is_prerelease(best->version);
    if (!passing || v.reason == REASON_FOREIGN_SOURCE || (verdict_stops(v) && (unsatisfied || only_prerelease)))
        return v;
    item->version = text_copy(&item->arena, passing->version);
    item->observed = view_observed(view, passing);
    if (locked)
        return judge_files(item, view, passing->version);
    if (!options.elevated || e != &pypi_ecosystem)
        return ALLOW;
    if (json_get_bool(item->package, "build"))
        return judge_typed_build(item, view, passing);
    if (!view_best(view, range, VIEW_PASSING_WHEEL) || (unsatisfied && has_source(view, passing)))
        return staging_judge_build(view, passing, options.sandboxed);
    return ALLOW;
}

/* Of several registries the manager takes whichever has a release, so the mildest verdict stands; but an outage is not
 * a "no". */
static void
judge_item(struct batch *b, struct item *item, const char *name)
{
    struct question *q = b->q;
    const struct policy *policy = &q->snapshot->rules.policy;
    strv urls = json_get_strings(&item->arena, q->request, "registries");
    unsigned flags = json_get_bool(item->package, "typed") ? VIEW_TYPED : 0;
    for (size_t i = 0; i < urls.n + !urls.n; i++) {
        const struct registry *registry = urls.n ? policy_registry(policy, b->ecosystem, urls.v[i])
                                                 : run_registry(q->run, policy, b->ecosystem, name);
        SCRATCH(scratch);
        struct view view = registry ? run_view(&scratch, q->run, q->snapshot, b->ecosystem, registry, name, flags)
                                    : (struct view){ 0 };
        view.arena = &item->arena;
        struct verdict v =
            registry ? judge_in(item, &view, q->run->options) : index_no_registry(&item->arena, b->ecosystem);
        if (registry && !verdict_stops(v) && !json_get_bool(item->package, "locked") &&
            json_get_bool(q->request, "prefetch"))
            run_prefetch(q->run, (struct guess){ b->ecosystem, b->ecosystem == &pypi_ecosystem ? registry->url : NULL,
                                                 name, text_or(json_get_text(item->package, "range"), "") });
        if (!i || item->verdict.reason == REASON_NOT_FOUND || v.reason == REASON_UNAVAILABLE ||
            (v.reason > item->verdict.reason && v.reason != REASON_NOT_FOUND &&
             item->verdict.reason != REASON_UNAVAILABLE))
            item->verdict = v;
    }
}

static void
judge_one(void *context, size_t i)
{
    struct batch *b = context;
    struct item *item = &b->items[i];
    const struct rules *rules = &b->q->snapshot->rules;
    const char *name = json_get_text(item->package, "name");
    if (b->outage || !verdict_stops(item->verdict))
        return;
    if (!b->ecosystem->name_valid(name))
        item->verdict = ecosystem_bad_name(&item->arena, b->ecosystem, text_or(name, ""), "a name");
    else if (b->ecosystem == &apt_ecosystem)
        item->verdict = judge_apt(&item->arena, b->q->snapshot, item->package, &item->observed);
    else
        judge_item(b, item, b->ecosystem->name_normal(&item->arena, name));

    if (item->verdict.reason == REASON_UNAVAILABLE)
        b->outage = true;
    if ((item->verdict.reason == REASON_NOT_FOUND && json_get_bool(item->package, "conditional")) ||
        (item->verdict.reason == REASON_FOREIGN_SOURCE &&
         release_foreign_pin(&rules->policy, rules->decisions, &item->verdict.subject, time(NULL))))
        item->verdict = ALLOW;
}

static size_t
count_stops(const struct batch *b, size_t n)
{
    size_t stops = 0;
    for (size_t i = 0; i < n; i++)
        stops += verdict_stops(b->items[i].verdict);
    return stops;
}

static void
answer(struct batch *b, size_t n)
{
    struct arena *a = b->q->arena;
    struct json *stops = json_array(a), *observed = json_array(a), *results = json_array(a);
    for (struct item *item = b->items; item < b->items + n; item++) {
        struct json *result = json_object(a);
        json_put_text(a, result, "version", text_copy(a, item->version));
        json_put_bool(a, result, "build", item->build);
        json_put(a, results, NULL, result);
        if (verdict_stops(item->verdict) && item->verdict.cause) /* without a cause it was skipped after an outage */
            json_put(a, stops, NULL, verdict_to_json(a, item->verdict));
        if (verdict_stops(item->observed))
            json_put(a, observed, NULL, verdict_to_json(a, item->observed));
        run_issue(b->q->run, item->verdict);
        arena_free(&item->arena);
    }
    json_put(a, b->q->answer, "stops", stops);
    json_put(a, b->q->answer, "observed", observed);
    json_put(a, b->q->answer, "packages", results);
}

void
judge_packages(struct question *q)
{
    VEC(struct item) items = { 0 };
    JSON_EACH (package, json_get(q->request, "packages"))
        if (items.n <= MAX_PACKAGES)
            PUSH(q->arena, items, (struct item){ .package = package, .observed = ALLOW });
    struct batch b = { q, ecosystem_named(json_get_text(q->request, "ecosystem")), items.v, false };
    if (items.n > MAX_PACKAGES || b.ecosystem == NULL) {
        json_put_text(q->arena, q->answer, "error", "the request has no ecosystem, or more than 20000 packages");
        return;
    }
    JSON_EACH (hint, b.ecosystem == &npm_ecosystem ? json_get(q->request, "expected") : NULL)
        if (npm_ecosystem.name_valid(hint->key) && json_text(hint))
            run_prefetch(q->run, (struct guess){ .ecosystem = &npm_ecosystem, .name = hint->key, .range = hint->text });

    /* A release that passes by exception frees its companions, which may have been judged before it. */
    for (size_t stops = items.n + 1, left = items.n, round = 0;
         left && left < stops && !b.outage && (round++ < 1 || companions_any(q->snapshot));
         left = count_stops(&b, items.n)) {
        stops = left;
        thread_for_each(items.n, judge_one, &b);
    }
    answer(&b, items.n);
}
