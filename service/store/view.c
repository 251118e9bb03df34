#include "service/store/view.h"

#include "registry/npm/names.h"
#include "registry/npm/semver.h"
#include "registry/npm/service/manifest.h"
#include "registry/pypi/names.h"

static const struct policy *
policy_of(const struct view *view)
{
    return &view->snapshot->rules.policy;
}

static struct facts
facts_of(const struct view *view, const struct release *release)
{
    struct facts f = view->facts;
    f.version = release->version;
    f.published = release->published;
    EACH (version, view->decided)
        if (!f.file && ecosystem_same_version(f.ecosystem, *version, f.version))
            f.file = release_file_id(view->arena, view->project, release);
    f.advisory =
        advisories_find(&view->snapshot->feed, f.ecosystem, f.name, f.version, policy_of(view)->ignored_advisories);
    return f;
}

/* The first of the release's foreign dependencies that nobody has let through. */
static struct verdict
foreign_hold(struct arena *a, const struct view *view, const struct release *release)
{
    const struct json *entry = release_entry(a, view->project, release);
    packagev foreign = npm_manifest_foreign(a, entry);
    if (!entry)
        return (struct verdict){ .reason = REASON_UNAVAILABLE };
    EACH (package, foreign) {
        struct verdict v = release_foreign(
            a, &npm_ecosystem, package, text_format(a, "npm package \"%s\" %s", view->project->name, release->version));
        if (!release_foreign_pin(policy_of(view), view->snapshot->rules.decisions, &v.subject, view->facts.now))
            return v;
    }
    return ALLOW;
}

static struct standing
judge(const struct view *view, const struct release *release)
{
    SCRATCH(scratch);
    struct facts f = facts_of(view, release);
    struct standing s = release_judge(policy_of(view), view->snapshot->rules.decisions, &f);
    if (s.reason > REASON_FOREIGN_SOURCE && s.reason < VERDICT_PASS &&
        (f.companion = companions_include(view->snapshot, &f)))
        s = release_judge(policy_of(view), view->snapshot->rules.decisions, &f);
    if (s.reason == VERDICT_ALLOW && release->foreign)
        s.reason = foreign_hold(&scratch, view, release).reason;
    return s;
}

static const char *
resemblance(const struct view *view)
{
    const struct project *p = view->project;
    const char *near = lookalike_of(view->arena, snapshot_popular(view->snapshot, p->ecosystem), p->ecosystem, p->name);
    size_t versions = 0;
    time_t last = 0;
    for (size_t i = 0; near && i < p->releases.n; i++) {
        versions += !i || !text_eq(p->releases.v[i].version, p->releases.v[i - 1].version);
        last = p->releases.v[i].published > last ? p->releases.v[i].published : last;
    }
    return near && !(p->created && lookalike_established(view->facts.now - p->created, versions, last - p->created))
               ? near
               : NULL;
}

struct view
view_open(struct arena *a, struct snapshot *snapshot, const struct project *p, const struct registry *registry,
          unsigned flags)
{
    const struct policy *policy = &snapshot->rules.policy;
    struct view view = { a, snapshot, p, .standings = arena_alloc(a, p->releases.n + 1, sizeof(struct standing)) };
    view.facts = (struct facts){ .ecosystem = p->ecosystem,
                                 .name = p->name,
                                 .registry = registry,
                                 .now = project_now(p),
                                 .name_created = p->created };
    EACH (decision, snapshot->rules.decisions)
        if (decision->files.n && text_eq(decision->subject.name, p->name))
            PUSH(a, view.decided, decision->subject.version);
    view.facts.never_denied =
        !patterns_match(&policy_section(policy, p->ecosystem)->deny, p->name, PATTERN_ANY_VERSION, true) &&
        policy_section(policy, p->ecosystem)->enabled &&
        (!policy_section(policy, p->ecosystem)->only.n ||
         patterns_match(&policy_section(policy, p->ecosystem)->only, p->name, NULL, false));
    if ((flags & VIEW_TYPED) && policy->lookalikes && registry == &policy_section(policy, p->ecosystem)->upstream)
        view.facts.resembles = resemblance(&view);
    for (size_t i = 0; i < p->releases.n; i++)
        view.standings[i] = flags & VIEW_EXEMPT ? (struct standing){ VERDICT_ALLOW, VERDICT_ALLOW, false }
                                                : judge(&view, &p->releases.v[i]);
    return view;
}

static const struct standing *
standing_of(const struct view *view, const struct release *release)
{
    return &view->standings[release - view->project->releases.v];
}

bool
view_passes(const struct view *view, const struct release *release)
{
    return standing_of(view, release)->reason == VERDICT_ALLOW;
}

static struct verdict
in_words(const struct view *view, const struct release *release, enum reason reason)
{
    if (reason == VERDICT_ALLOW)
        return ALLOW;
    if (reason == REASON_FOREIGN_SOURCE || reason == REASON_UNAVAILABLE)
        return foreign_hold(view->arena, view, release);
    const struct release *passing = view_best(view, "", VIEW_PASSING);
    struct facts f = facts_of(view, release);
    return release_verdict(view->arena, policy_of(view), view->snapshot->rules.decisions, &f, reason,
                           passing ? passing->version : NULL);
}

struct verdict
view_verdict(const struct view *view, const struct release *release)
{
    return in_words(view, release, standing_of(view, release)->reason);
}

enum build_right
view_build_right(const struct view *view, const struct release *release, bool has_sandbox)
{
    struct facts f = facts_of(view, release);
    return release_build_right(policy_of(view), view->snapshot->rules.decisions, &f, has_sandbox);
}

struct verdict
view_observed(const struct view *view, const struct release *release)
{
    return in_words(view, release, standing_of(view, release)->observed);
}

struct verdict
view_absence(const struct view *view, const char *version)
{
    struct arena *a = view->arena;
    const struct project *p = view->project;
    const char *ecosystem = ecosystem_name(p->ecosystem);
    if (p->state == PROJECT_LISTED)
        return ALLOW;
    struct verdict v = release_denial(a, policy_of(view), p->ecosystem, p->name, version);
    const char *advisory =
        advisories_find(&view->snapshot->feed, p->ecosystem, p->name, version, policy_of(view)->ignored_advisories);
    if (advisory || p->state == PROJECT_QUARANTINED)
        return verdict_stop(a, REASON_MALICIOUS, "Do not install it. Check the spelling.",
                            "%s package \"%s\" is known malware (%s).", ecosystem, p->name,
                            text_or(advisory, "the registry has quarantined it"));
    if (verdict_stops(v))
        return v;
    if (p->state == PROJECT_UNAVAILABLE)
        return verdict_stop(a, REASON_UNAVAILABLE, "Try again later; `pkgwicket doctor` checks the connection.",
                            "%s package \"%s\" cannot be judged. The registry %s: %s.", ecosystem, p->name, p->registry,
                            p->failure.text);
    const char *near = lookalike_suggest(a, snapshot_popular(view->snapshot, p->ecosystem), p->ecosystem, p->name);
    return verdict_stop(a, REASON_NOT_FOUND,
                        near ? text_format(a, "Did you mean \"%s\"?", near)
                             : "Check the spelling, and take the name from the project's own documentation.",
                        "%s package \"%s\" does not exist in the registry.", ecosystem, p->name);
}

const struct release *
view_find(const struct view *view, const char *version)
{
    const struct release *found = NULL;
    EACH (release, view->project->releases)
        if ((!found || !view_passes(view, found)) &&
            ecosystem_same_version(view->project->ecosystem, release->version, version))
            found = release;
    return found;
}

static bool
admits(const struct view *view, const struct release *release, enum view_filter filter)
{
    return filter == VIEW_ANY ||
           (view_passes(view, release) != (filter == VIEW_HIDDEN) && (filter != VIEW_PASSING_WHEEL || release->wheel));
}

/* Managers prefer a release that is neither shunned nor a prerelease, and then the newest. */
static const struct release *
newest_fit(const struct view *view, const char *range, const char *ceiling, enum view_filter filter)
{
    const struct ecosystem *e = view->project->ecosystem;
    const struct ecosystem *info = e;
    const struct release *best = NULL, *last = NULL;
    bool pinned = release_pinned(e, range) != NULL;
    int best_rank = -1;
    for (size_t i = view->project->releases.n; i-- > 0;) {
        const struct release *r = &view->project->releases.v[i];
        if (!admits(view, r, filter) || (e == &pypi_ecosystem && r->shunned && !pinned) ||
            (last && last->version == r->version && last->shunned == r->shunned))
            continue;
        last = r; /* its version's other files would fare the same */
        int rank = !r->shunned + 2 * (e == &npm_ecosystem || !info->is_prerelease(r->version));
        if (rank < best_rank || (rank == best_rank && info->compare(r->version, best->version) <= 0))
            continue;
        if (info->fits(r->version, range) && (!ceiling || info->compare(r->version, ceiling) <= 0)) {
            best = r;
            best_rank = rank;
        }
    }
    return best;
}

const struct release *
view_best(const struct view *view, const char *range, enum view_filter filter)
{
    if (view->project->ecosystem != &npm_ecosystem)
        return newest_fit(view, range, NULL, filter);

    /* npm takes what `latest` points to if that fits. In its place it gets nothing above it, and no prerelease. */
    bool tag = !semver_range_valid(range), latest = !*range || text_eq(range, "latest") || text_eq(range, "*");
    const char *tagged = json_get_text(json_get(view->project->head, "dist-tags"), tag ? range : "latest");
    const struct release *release = tagged ? view_find(view, tagged) : NULL;
    if (release && admits(view, release, filter) &&
        (tag || latest || (!release->shunned && semver_fits(tagged, range))))
        return release;
    return tag && !latest ? NULL : newest_fit(view, latest ? "" : range, latest && release ? tagged : NULL, filter);
}
