#include "manager/uv/driver/project_run.h"

#include "lib/base/no_proxy.h"
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "manager/pip/driver/python.h"
#include "manager/uv/driver/gated.h"
#include "manager/uv/driver/lock.h"
#include "runner/job/git_guard.h"
#include "runner/job/manager.h"
#include "runner/job/registry.h"

#include <sys/stat.h>
#include <unistd.h>

/* The typed options that are passed on to a part: to any, to one that resolves, and to one that installs. */
#define GENERAL                                                                                                        \
    "project python no-cache cache-dir config-file no-config offline quiet verbose color no-progress system-certs "    \
    "native-tls managed-python no-managed-python no-python-downloads"
#define RESOLVING                                                                                                      \
    GENERAL " upgrade upgrade-package upgrade-group resolution prerelease fork-strategy exclude-newer "                \
            "exclude-newer-package no-sources index* default-index extra-index-url find-links no-index no-build "      \
            "no-build-isolation* config-setting* refresh*"
#define SELECTING                                                                                                      \
    GENERAL " extra all-extras no-extra dev no-dev only-dev group no-group only-group all-groups no-default-groups "   \
            "package all-packages active no-editable no-install-*"

struct project_run {
    struct job *job;
    const struct uv_project *project;
    const char *verb;
    bool edits; /* the command changes the manifest */
    const char *old_lock, *old_manifest;
};

static const char *
lock_path(const struct project_run *r)
{
    return uv_lock_path(r->job, r->project);
}

/* START, with those of the typed options that are among the space-separated OPTIONS. */
static strv
part(const struct project_run *r, strv start, const char *options)
{
    struct arena *a = r->job->arena;
    EACH (given, r->job->step->words.options)
        if (text_among(given->option.name, options))
            PUSH(a, start, given_canonical(a, given));
    if (r->project->script)
        PUSH(a, start, text_format(a, "--script=%s", r->project->script));
    return start;
}

static bool
succeeds_offline(struct job *job, strv args)
{
    strv env = job->env;
    job->env = strv_from(job->arena, env, 0);
    env_set(job->arena, &job->env, "UV_OFFLINE", "1");
    int status = launch_run(job, &(struct launch){ .args = args, .hushed = true, .unlogged = true });
    job->env = env;
    return status == 0;
}

/* Under uv's own registry, or under the policy's, which is what the gate writes. */
static bool
lock_is_current(const struct project_run *r)
{
    struct job *job = r->job;
    struct arena *a = job->arena;
    if (!file_exists(lock_path(r)) || words_last(&job->step->words, "upgrade upgrade-package upgrade-group"))
        return false;

    strv args = part(r, STRV(a, "lock", "--locked"), RESOLVING);
    if (succeeds_offline(job, args))
        return true;
    PUSH(a, args, text_format(a, "--default-index=%s", text_or(python_first_registry(job), "")));
    return succeeds_offline(job, args);
}

/* Gives an existing file this TEXT, or with NULL removes it. */
static void
put_back(struct job *job, const char *path, const char *text)
{
    struct stat st;
    if (!path || stat(path, &st) < 0 || text_eq(file_text(job->arena, path), text))
        return;
    if (!text) {
        unlink(path);
        return;
    }
    struct error error;
    if (!file_put(text_or(file_real(job->arena, path), path), text, st.st_mode & 0777, &error))
        job_fault(job, &error);
}

static void
point_resolver_at_gate(struct job *job)
{
    struct arena *a = job->arena;
    /* Of the ways to name an index, `uv add` does not copy this one to pyproject.toml. */
    env_set(a, &job->env, "UV_DEFAULT_INDEX", NULL);
    env_set(a, &job->env, "UV_INDEX_URL", uv_index_url(job, python_first_registry(job)));
    git_guard(job, &job->env, true);
    no_proxy_add_loopback(a, job->env, &job->env);
}

/* This part starts no program of the caller's, even for `uv run`. So it runs as a step and an environment of its own.
 */
static int
resolve(const struct project_run *r, strv args)
{
    struct job *job = r->job;
    struct arena *a = job->arena;
    const struct step *step = job->step;
    strv env = job->env;
    struct step resolving = *step;
    resolving.action = ACTION_INSTALL;
    job->step = &resolving;
    job->env = strv_from(a, env, 0);
    point_resolver_at_gate(job);

    struct launch launch = { .args = args };
    int status = launch_run(job, &launch);
    const char *lock = file_text(a, lock_path(r));
    if (lock)
        put_back(job, lock_path(r), uv_lock_without_gate(job, lock, r->old_lock));
    if (status != 0)
        registry_explain(job, status, buf_text(&launch.output));

    job->step = step;
    job->env = env;
    return status;
}

static int
resolve_edit(const struct project_run *r)
{
    strv more = { 0 };
    if (!words_flag(&r->job->step->words, "no-sync"))
        PUSH(r->job->arena, more, "--no-sync");
    return resolve(r, manager_typed_args(r->job, more));
}

static bool
forbids_new_lock(const struct project_run *r)
{
    if (uv_flag(r->job, "locked", "UV_LOCKED"))
        return true;
    return text_eq(r->verb, "lock") && words_flag(&r->job->step->words, "check");
}

static int
update_lock(const struct project_run *r)
{
    struct job *job = r->job;
    struct arena *a = job->arena;
    bool must_stay = forbids_new_lock(r);
    env_set(a, &job->env, "UV_LOCKED", NULL);
    if (text_eq(r->verb, "lock") && !must_stay)
        return resolve(r, job->step->args);

    int status = resolve(r, part(r, STRV(a, "lock"), RESOLVING));
    if (status != 0 || !must_stay || text_eq(file_text(a, lock_path(r)), r->old_lock))
        return status;
    put_back(job, lock_path(r), r->old_lock);
    say("uv.lock needs to be updated, but --locked was given. Run `uv lock` to update it.");
    return 1;
}

static int
settle_lock(const struct project_run *r)
{
    struct job *job = r->job;
    if (uv_flag(job, "frozen check-exists", "UV_FROZEN")) {
        /* Frozen, these two fetch nothing. Any other command runs afterwards. */
        if (r->edits || text_eq(r->verb, "lock"))
            return launch_run(job, &(struct launch){ .args = job->step->args });
        return 0;
    }
    if (r->edits)
        return resolve_edit(r);
    if (lock_is_current(r))
        return 0;
    return update_lock(r);
}

static strv
sync_after_edit(const struct project_run *r)
{
    struct arena *a = r->job->arena;
    if (text_eq(r->verb, "remove"))
        return part(r, STRV(a, "sync", "--frozen"), GENERAL " package active");

    strv args = part(r, STRV(a, "sync", "--frozen", "--inexact"), GENERAL " group package active no-install-*");
    const char *extra = words_value(&r->job->step->words, "optional");
    if (extra)
        PUSH(a, args, text_format(a, "--extra=%s", extra));
    return args;
}

/* What is left of the typed command once the lock is settled. */
static int
run_frozen(const struct project_run *r)
{
    struct job *job = r->job;
    struct arena *a = job->arena;
    const struct step *step = job->step;
    env_set(a, &job->env, "UV_LOCKED", NULL);
    if (r->edits)
        return uv_run_gated(job, sync_after_edit(r), step->words.options_end);

    strv args = { 0 };
    for (size_t i = 0; i < step->words.options_end; i++)
        if (!text_among(step->args.v[i], "--locked --frozen --no-sources"))
            PUSH(a, args, step->args.v[i]);
    PUSH(a, args, "--frozen");
    size_t options_end = args.n;
    strv_extend(a, &args, strv_from(a, step->args, step->words.options_end));
    return uv_run_gated(job, args, options_end);
}

static bool
syncs(const struct project_run *r)
{
    if (!r->edits)
        return text_among(r->verb, "sync run");
    return !r->project->script && !uv_flag(r->job, "no-sync frozen", "UV_NO_SYNC");
}

/* `uv run` is typed all day, and mostly has nothing to install. */
static bool
has_nothing_to_install(const struct project_run *r)
{
    struct job *job = r->job;
    if (!text_eq(r->verb, "run") || words_last(&job->step->words, "isolated reinstall reinstall-package"))
        return false;
    return succeeds_offline(job, part(r, STRV(job->arena, "sync", "--frozen", "--inexact", "--check"), SELECTING));
}

static int
judge_lock_and_run(const struct project_run *r)
{
    if (syncs(r) && !has_nothing_to_install(r))
        uv_lock_judge(r->job, r->project);
    if (r->job->stops.n > 0)
        return 0;
    return run_frozen(r);
}

/* As uv does when its own sync fails. */
static int
undo_edit(const struct project_run *r, int status)
{
    put_back(r->job, r->project->manifest, r->old_manifest);
    put_back(r->job, lock_path(r), r->old_lock);
    if (status == 0 && r->job->record.installed.n == 0)
        return 1;
    return status;
}

int
uv_project_run(struct job *job, const struct uv_project *project)
{
    struct arena *a = job->arena;
    struct project_run r = { .job = job,
                             .project = project,
                             .verb = job->step->verb,
                             .edits = text_among(job->step->verb, "add remove"),
                             .old_lock = file_text(a, uv_lock_path(job, project)),
                             .old_manifest = file_text(a, project->manifest) };
    /* A run that was killed may have left the gate's URL in it. */
    if (r.old_lock && strstr(r.old_lock, URL_GATE_SEGMENT)) {
        r.old_lock = uv_lock_without_gate(job, r.old_lock, NULL);
        put_back(job, lock_path(&r), r.old_lock);
    }

    int status = settle_lock(&r);
    if (status != 0 || job->stops.n > 0)
        return status;
    bool only_locks = text_eq(r.verb, "lock") || (r.edits && !syncs(&r));
    if (only_locks)
        return 0;

    status = judge_lock_and_run(&r);
    if (r.edits && (status != 0 || job->stops.n > 0))
        return undo_edit(&r, status);
    return status;
}
