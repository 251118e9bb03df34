#include "service/run/run.h"

#include "lib/base/json_read.h"
#include "lib/os/system.h"
#include "lib/os/user.h"
#include "lib/state/log_file.h"
#include "registry/npm/names.h"
#include "service/base/thread.h"
#include "service/state/pending.h"

enum { MAX_NOTED = 2000, MAX_PROJECTS = 20000, RUN_PROJECT_LIFETIME_MS = 10 * 60 * 1000 };

static pthread_mutex_t all_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct run *all;

struct run *
run_start(uid_t uid, struct run_options options)
{
    struct arena arena = { 0 };
    struct run *run = NEW(&arena, struct run);
    *run = (struct run){ .mutex = PTHREAD_MUTEX_INITIALIZER,
                         .holders = 1,
                         .uid = uid,
                         .options = options,
                         .token = random_hex(&arena, 32),
                         .fetched = json_array(&arena) };
    run->arena = arena;
    LOCKED(&all_mutex);
    run->next = all;
    return all = run;
}

struct run *
run_find(const char *token)
{
    LOCKED(&all_mutex);
    struct run *run = all;
    while (run && !text_eq(run->token, token))
        run = run->next;
    if (run)
        run->holders++;
    return run;
}

void
run_hold(struct run *run)
{
    LOCKED(&all_mutex);
    run->holders++;
}

void
run_release(struct run *run)
{
    LOCKED(&all_mutex);
    if (--run->holders)
        return;
    struct run **at = &all;
    while (*at != run)
        at = &(*at)->next;
    *at = run->next;
    EACH (project, run->held)
        project_release(*project);
    struct arena arena = run->arena;
    arena_free(&arena);
}

void
run_end(struct run *run)
{
    pthread_mutex_lock(&run->mutex);
    run->ended = true;
    pthread_mutex_unlock(&run->mutex);
    run_release(run);
}

struct seen {
    struct project *project;
    bool served;
};

/* With FRESH NULL, only looks it up. */
static const struct project *
remember(struct run *run, const char *key, struct project *fresh, bool served)
{
    LOCKED(&run->mutex);
    struct seen *seen = table_get(&run->projects, key);
    if (fresh) {
        PUSH(&run->arena, run->held, fresh);
        seen = NEW(&run->arena, struct seen);
        seen->project = fresh;
        table_put(&run->arena, &run->projects, text_copy(&run->arena, key), seen);
        run->broken |= run->held.n > MAX_PROJECTS;
    }
    long long lifetime = run->options.anonymous || (seen && seen->project->state != PROJECT_LISTED)
                             ? PROJECT_LIFETIME_MS / 12
                             : RUN_PROJECT_LIFETIME_MS;
    if (!seen || (!fresh && clock_ms() - seen->project->loaded_ms > lifetime))
        return NULL;
    if (served && !seen->served)
        PUSH(&run->arena, run->served, seen->project);
    seen->served |= served;
    return seen->project;
}

static const char *
key_of(struct arena *a, const struct ecosystem *ecosystem, bool whole, const struct registry *registry,
       const char *name)
{
    return text_format(a, "%s %d %s %s", ecosystem->name, whole, registry->url, name);
}

bool
run_has_seen(struct run *run, const struct ecosystem *ecosystem, const struct registry *registry, const char *name)
{
    SCRATCH(scratch);
    return remember(run, key_of(&scratch, ecosystem, false, registry, name), NULL, false) != NULL;
}

struct view
run_view(struct arena *a, struct run *run, struct snapshot *s, const struct ecosystem *ecosystem,
         const struct registry *registry, const char *name, unsigned flags)
{
    bool whole = flags & RUN_WHOLE, served = flags & RUN_SERVED;
    const char *key = key_of(a, ecosystem, whole, registry, name);
    const struct project *project = remember(run, key, NULL, served);
    if (!project)
        project = remember(run, key, project_get(s, ecosystem, registry->url, name, whole), served);
    struct view view = view_open(a, s, project, registry, flags);
    companions_note(&view);
    return view;
}

const struct registry *
run_registry(struct run *run, const struct policy *policy, const struct ecosystem *ecosystem, const char *name)
{
    const struct registry *registry = policy_registry_for(policy, ecosystem, name);
    LOCKED(&run->mutex);
    return ecosystem == &npm_ecosystem && run->npm_registry && !(registry && registry->scope)
               ? policy_registry(policy, ecosystem, run->npm_registry)
               : registry;
}

static struct verdict
copied(struct arena *a, struct verdict v)
{
    return verdict_from_json(verdict_to_json(a, v));
}

/* Nobody will ask for this run's report, so the stop goes straight to the log. */
static struct verdict
log_stop(struct arena *a, const struct run *run, const struct snapshot *s, struct verdict v)
{
    const char *user = user_by_id(a, run->uid).name;
    struct error ignored; /* it is stopped either way */
    v = pending_add(a, s, v, user, NULL);
    struct record record = { .door = "index",
                             .ecosystem = v.subject.ecosystem,
                             .names = STRV(a, v.subject.name),
                             .verdict = v,
                             .status = verdict_exit_code(v) };
    (void)!journal_append(&s->rules.policy, user, record_to_json(a, &record), &ignored);
    return v;
}

struct verdict
run_stop(struct arena *a, struct run *run, const struct snapshot *s, struct verdict v)
{
    pthread_mutex_lock(&run->mutex);
    size_t before = run->stops.n;
    if (before < MAX_NOTED)
        verdicts_add(&run->arena, &run->stops, copied(&run->arena, v));
    run->broken |= v.reason == REASON_UNAVAILABLE && !run->options.anonymous;
    bool fresh = run->stops.n > before;
    pthread_mutex_unlock(&run->mutex);
    run_issue(run, v);
    return fresh && run->options.anonymous ? log_stop(a, run, s, v) : v;
}

struct verdict
run_outage(struct run *run)
{
    LOCKED(&run->mutex);
    EACH (stop, run->stops)
        if (run->broken && stop->reason == REASON_UNAVAILABLE)
            return *stop;
    return run->broken ? (struct verdict){ .reason = REASON_TOO_MANY,
                                           .cause = "the install has asked for too many packages.",
                                           .next = "Install in parts." }
                       : ALLOW;
}

void
run_issue(struct run *run, struct verdict v)
{
    LOCKED(&run->mutex);
    if (verdict_holds(v) && run->issued.n < MAX_NOTED)
        verdicts_add(&run->arena, &run->issued, copied(&run->arena, v));
}

bool
run_issued(struct arena *a, struct run *run, struct verdict *v)
{
    const char *digest = subject_digest(a, &v->subject);
    LOCKED(&run->mutex);
    EACH (issued, run->issued) {
        if (text_eq(subject_digest(a, &issued->subject), digest)) {
            *v = *issued;
            return true;
        }
    }
    return false;
}

void
run_fetched(struct run *run, const struct json *item)
{
    SCRATCH(scratch);
    const char *text = json_render(&scratch, item);
    LOCKED(&run->mutex);
    json_put(&run->arena, run->fetched, NULL, json_parse(&run->arena, text));
    run->broken |= run->arena.size > 64 << 20;
}
