#include "service/advice/solve.h"

#include "service/advice/conflicts.h"

enum { MAX_ROUNDS = 1000, MAX_NEEDS = 50000, MAX_LEARNT_BYTES = 64 << 20 };

struct solver {
    struct catalog *catalog;
    demandv demands;
    enum waiver waiver;
    struct conflicts conflicts;
    struct table hints;    /* for a name, the last range that its pick did not fit. What fits that is tried first */
    struct table revised;  /* the names that have been in a conflict */
    bool has_met_held_pin; /* a manager that goes back from other dead ends may fetch such a release, and fail */
};

struct need {
    const struct package *package;
    const struct pick *asker; /* NULL for a demand's */
    struct demand *demand;    /* NULL for a dependency */
};

/* One greedy attempt. */
struct round {
    struct arena *arena;
    struct solver *solver;
    VEC(struct need) needs;
    pickv picks;
    struct table picked;   /* the pick for each name, and where a name may have several, for each further range */
    struct table keys;     /* of the picked releases */
    strv blamed;           /* the keys of those that have ruled out a release for the need in hand */
    struct table expanded; /* the releases, with their extras, whose requirements are among the needs */
};

enum outcome { GO_ON, START_AGAIN, GIVE_UP };

static const char *
release_key(struct arena *a, const char *name, const char *version)
{
    return text_format(a, "%s %s", name, version);
}

static const char *
key_of(struct arena *a, const struct pick *pick)
{
    return release_key(a, pick->view->project->name, pick->release->version);
}

static bool
is_constrained_away(const struct solver *s, const struct project *p, const char *version)
{
    EACH (demand, s->demands) {
        const struct package *package = &demand->package;
        if (package->constraint && text_eq(package->name, p->name) && !p->ecosystem->fits(version, package->range))
            return true;
    }
    return false;
}

/* It would become a pin of the lockfile, of which the policy may ask more. */
static bool
is_too_new_to_lock(const struct solver *s, const struct view *view, const struct release *release)
{
    if (s->waiver != WAIVE_NOTHING || s->catalog->locked.n == 0 || !view_passes(view, release))
        return false;
    return !view_passes_locked(view, release);
}

static bool
is_excluded(struct round *r, const struct view *view, const struct release *release)
{
    const struct solver *s = r->solver;
    if (is_constrained_away(s, view->project, release->version) || is_too_new_to_lock(s, view, release))
        return true;

    SCRATCH(scratch);
    const char *key = release_key(&scratch, view->project->name, release->version);
    const strv *conflict = conflicts_find(&s->conflicts, key, &r->keys);
    if (!conflict)
        return false;
    EACH (member, *conflict)
        if (!text_eq(*member, key))
            strv_add_once(r->arena, &r->blamed, *member);
    return true;
}

static const struct release *
locked_choice(const struct round *r, const struct view *view, const char *range)
{
    const struct ecosystem *e = view->project->ecosystem;
    const struct release *newest = NULL;
    strv versions = catalog_locked(r->solver->catalog, view->project->name);
    EACH (version, versions) {
        const struct release *release = view_find(view, *version);
        if (!release || !view_passes(view, release) || !e->fits(*version, range))
            continue;
        if (!newest || e->compare(*version, newest->version) > 0)
            newest = release;
    }
    return newest;
}

/* What stands in for the release that DEMAND asks for, where nothing in its range will do. */
static const struct release *
substitute(const struct view *view, const struct demand *demand)
{
    const struct ecosystem *e = view->project->ecosystem;
    const char *range = demand->package.range;
    if (demand->leeway == LEEWAY_NONE)
        return NULL;
    const char *pinned = release_pinned(e, range);
    if (pinned)
        return view_nearest(view, pinned, VIEW_ANY_LINE);

    const struct release *asked = view_best(view, range, VIEW_ANY);
    if (!asked)
        return NULL;
    bool is_tag = !e->fits(asked->version, range);
    if (!is_tag && demand->leeway != LEEWAY_PROJECT)
        return NULL;
    return view_nearest(view, asked->version, VIEW_SAME_LINE);
}

/* A manager that keeps several versions never goes back, so only a typed or locked version steers it. */
static bool
can_be_steered(const struct round *r, const struct need *need)
{
    return need->demand || !r->solver->catalog->protocol->many_versions;
}

/* The best of the releases that pass in LEFT, which this uses up. ALL is the name's true view. NULL if there is none.
 */
static const struct release *
choose_among(struct round *r, const struct view *all, struct view *left, const struct need *need)
{
    const char *range = need->package->range;
    const struct release *managers_own = view_taken(left, range);
    for (;;) {
        const struct release *release = locked_choice(r, left, range);
        bool is_locked = release != NULL;
        if (!release)
            release = can_be_steered(r, need) ? view_taken(left, range) : managers_own;
        if (!release && need->demand)
            release = substitute(left, need->demand);

        if (!release || !is_excluded(r, all, release))
            return release;
        if (!is_locked && !can_be_steered(r, need))
            return NULL;
        if (catalog_is_overdue(r->solver->catalog))
            return NULL;
        view_hide(left, release->version);
    }
}

/* A pin of the lockfile that has not stopped the request is installed already, or is not to be. */
static struct view
view_for_solver(const struct round *r, const struct view *all)
{
    const struct solver *s = r->solver;
    struct view view = view_copy(r->arena, all);
    strv stopped = catalog_stopped(s->catalog, all->project->name);
    strv locked = catalog_locked(s->catalog, all->project->name);
    EACH (version, locked)
        if (!strv_has(stopped, *version))
            view_waive(&view, *version);
    if (s->waiver == WAIVE_NOTHING)
        return view;

    EACH (version, stopped)
        view_waive(&view, *version);
    return view;
}

/* ALLOWED is a copy of the view ALL, in which that passes which may be chosen. */
static const struct release *
choose_hinted_first(struct round *r, const struct view *all, struct view *allowed, const struct need *need)
{
    const struct project *p = all->project;
    const char *hint = table_get(&r->solver->hints, p->name);
    if (!hint)
        return choose_among(r, all, allowed, need);

    struct view hinted = view_copy(r->arena, allowed);
    view_hide_unfit(&hinted, hint);
    const struct release *release = choose_among(r, all, &hinted, need);
    if (release)
        return release;
    return choose_among(r, all, allowed, need);
}

/* NULL at a dead end. */
static const struct release *
choose(struct round *r, const struct view *all, const struct need *need)
{
    enum waiver waiver = r->solver->waiver;
    r->blamed = (strv){ 0 };
    struct view allowed = view_for_solver(r, all);
    const struct release *release = choose_hinted_first(r, all, &allowed, need);
    if (release || waiver == WAIVE_NOTHING)
        return release;
    if (waiver == WAIVE_PINS && !release_pinned(all->project->ecosystem, need->package->range))
        return NULL;

    allowed = view_for_solver(r, all);
    view_waive_all(&allowed, waiver == WAIVE_ALL);
    return choose_hinted_first(r, all, &allowed, need);
}

/* What has asked for it cannot stand together with the picks that BLAMED has. */
static enum outcome
leave_dead_end(struct round *r, const struct need *need, strv blamed)
{
    struct solver *s = r->solver;
    if (need->asker)
        strv_add_once(r->arena, &blamed, key_of(r->arena, need->asker));
    if (blamed.n == 0)
        return GIVE_UP;

    conflicts_add(&s->conflicts, blamed);
    EACH (key, blamed) {
        const struct pick *pick = table_get(&r->keys, *key);
        table_put(&s->conflicts.arena, &s->revised, pick->view->project->name, s);
    }
    return START_AGAIN;
}

/* The name's one pick does not fit NEED. Its asker is in conflict with every release that does not. */
static enum outcome
leave_misfit(struct round *r, const struct view *view, const struct need *need)
{
    struct solver *s = r->solver;
    const struct project *p = view->project;
    const char *range = need->package->range;
    const char *previous = NULL;
    EACH (release, p->releases) {
        if (release->version == previous || p->ecosystem->fits(release->version, range))
            continue;
        previous = release->version;
        strv pair = STRV(r->arena, release_key(r->arena, p->name, release->version));
        if (need->asker)
            strv_add_once(r->arena, &pair, key_of(r->arena, need->asker));
        conflicts_add(&s->conflicts, pair);
    }

    table_put(&s->conflicts.arena, &s->hints, p->name, (void *)range);
    table_put(&s->conflicts.arena, &s->revised, p->name, s);
    if (need->asker)
        table_put(&s->conflicts.arena, &s->revised, need->asker->view->project->name, s);
    return START_AGAIN;
}

static bool
is_refused(const struct pick *pick)
{
    struct verdict v = view_verdict(pick->view, pick->release);
    return verdict_stops(v) && !verdict_holds(v);
}

static void
take(struct round *r, const struct need *need, const struct pick *pick)
{
    if (need->demand)
        need->demand->pick = pick;

    const char *extras = need->package->extras;
    const char *key =
        text_format(r->arena, "%s %s %s", need->package->name, pick->release->version, text_or(extras, ""));
    if (table_get(&r->expanded, key) || is_refused(pick))
        return;
    table_put(r->arena, &r->expanded, key, r);

    packagev requirements = catalog_requirements(r->solver->catalog, pick->view, pick->release, extras);
    EACH (requirement, requirements)
        PUSH(r->arena, r->needs, (struct need){ .package = requirement, .asker = pick });
}

static bool
is_held_pin(const struct view *view, const char *range)
{
    return release_pinned(view->project->ecosystem, range) && !view_taken(view, range);
}

/* A demand's pin that does not pass has to change anyway, so it can follow the choice that was made for its name. */
static bool
is_served_by(const struct need *need, const struct pick *pick)
{
    const struct project *p = pick->view->project;
    if (p->ecosystem->fits(pick->release->version, need->package->range))
        return true;
    if (!need->demand || need->demand->leeway == LEEWAY_NONE || p->protocol->many_versions)
        return false;
    return is_held_pin(pick->view, need->package->range);
}

static enum outcome
settle_unlisted(struct round *r, const struct need *need)
{
    /* A typed name may be a member of the workspace, or lie in a directory of the caller's. */
    if (need->demand || catalog_lacks(r->solver->catalog, need->package->name))
        return GO_ON;
    return leave_dead_end(r, need, (strv){ 0 });
}

/* NULL at a dead end. */
static const struct pick *
new_pick(struct round *r, const struct view *view, const struct need *need, const char *key)
{
    const struct release *release = choose(r, view, need);
    if (!release)
        return NULL;

    struct pick *pick = NEW(r->arena, struct pick);
    *pick = (struct pick){ .view = view, .release = release, .range = need->package->range, .asker = need->asker };
    pick->steered = r->solver->has_met_held_pin && table_get(&r->solver->revised, need->package->name);
    table_put(r->arena, &r->picked, key, pick);
    table_put(r->arena, &r->keys, key_of(r->arena, pick), pick);
    PUSH(r->arena, r->picks, pick);
    return pick;
}

static enum outcome
settle(struct round *r, const struct need *need)
{
    struct solver *s = r->solver;
    const struct package *package = need->package;
    const struct view *view = catalog_view(s->catalog, package->name, 0);
    if (!view)
        return settle_unlisted(r, need);
    bool has_one_version = !s->catalog->protocol->many_versions;
    if (has_one_version && need->asker && is_held_pin(view, package->range))
        s->has_met_held_pin = true;

    const char *key = package->name;
    const struct pick *pick = table_get(&r->picked, key);
    if (pick && !is_served_by(need, pick)) {
        if (has_one_version)
            return leave_misfit(r, view, need);
        key = text_format(r->arena, "%s %s", package->name, package->range);
        pick = table_get(&r->picked, key);
    }

    if (!pick)
        pick = new_pick(r, view, need, key);
    if (!pick)
        return leave_dead_end(r, need, r->blamed);
    take(r, need, pick);
    return GO_ON;
}

/* Breadth first, so the request's own packages are settled before any dependency. */
static enum outcome
attempt(struct round *r)
{
    EACH (demand, r->solver->demands) {
        demand->pick = NULL;
        if (!demand->package.constraint)
            PUSH(r->arena, r->needs, (struct need){ .package = &demand->package, .demand = demand });
    }

    for (size_t i = 0; i < r->needs.n; i++) {
        if (i == MAX_NEEDS || catalog_is_overdue(r->solver->catalog))
            return GIVE_UP;
        const struct need need = r->needs.v[i]; /* settling it adds to the vector */
        enum outcome outcome = settle(r, &need);
        if (outcome != GO_ON)
            return outcome;
    }
    return GO_ON;
}

static bool
search(struct arena *a, struct solver *s, pickv *picks)
{
    for (int count = 0; count < MAX_ROUNDS && s->conflicts.arena.size < MAX_LEARNT_BYTES; count++) {
        bool is_last = catalog_is_late(s->catalog);
        struct round round = { .arena = a, .solver = s };
        enum outcome outcome = attempt(&round);
        if (outcome == GO_ON) {
            *picks = round.picks;
            return true;
        }
        arena_free(a);
        if (outcome == GIVE_UP || is_last)
            break;
    }
    return false;
}

bool
solve(struct arena *a, struct catalog *catalog, demandv demands, enum waiver waiver, pickv *picks)
{
    struct solver s = { .catalog = catalog, .demands = demands, .waiver = waiver };
    bool solved = search(a, &s, picks);
    arena_free(&s.conflicts.arena);
    return solved;
}
