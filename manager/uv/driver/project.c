/*
 * uv writes its index's address into uv.lock, and refuses a lock that has another. So a project's command runs in
 * three parts: the lock is resolved through the gate and given the registry's own address back; the lock is judged;
 * and the rest runs with --frozen, which installs the lock and leaves it alone.
 */
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "manager/pip/driver/python.h"
#include "manager/pip/grammar/lockfile.h"
#include "manager/uv/driver/driver.h"
#include "manager/uv/grammar/grammar.h"
#include "manager/uv/grammar/lockfile.h"
#include "registry/pypi/names.h"
#include "runner/caller.h"
#include "runner/foreign.h"
#include "runner/registry.h"

#include <sys/stat.h>
#include <unistd.h>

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

struct project {
    const char *manifest, *script;
};

static bool
flag(struct job *job, const char *names, const char *variable)
{
    return words_flag(&job->step->words, names) ||
           text_among(text_lower(job->arena, text_or(env_get(job->env, variable), "")), "1 true yes on");
}

static const char *
nearest(struct job *job, const char *name)
{
    return file_nearest(job->arena, uv_start_folder(job), name);
}

static const char *
lock_path(struct job *job)
{
    const struct project *p = job->state;
    return p->script ? text_format(job->arena, "%s.lock", p->script) : nearest(job, "uv.lock");
}

bool
uv_project_find(struct job *job)
{
    struct arena *a = job->arena;
    const struct step *step = job->step;
    const char *script = words_value(&step->words, "script"),
               *command = step->words.operands.n > 1 ? step->words.operands.v[1] : "";
    bool runs = text_eq(step->verb, "run");
    if (runs && text_ends(command, ".py") && strstr(text_or(file_text(a, command), ""), "# /// script"))
        script = command;
    const char *manifest = script ? script : nearest(job, "pyproject.toml");
    if (!text_among(step->verb, "add remove sync lock export tree run") || !manifest ||
        (runs &&
         (script ? !file_exists(text_format(a, "%s.lock", script)) : flag(job, "no-project no-sync", "UV_NO_SYNC"))))
        return false;
    const char *text = text_or(file_text(a, manifest), "");
    if (runs && !script && !strstr(text, "[project") && !strstr(text, "[tool.uv.workspace") &&
        !strstr(text, "[dependency-groups"))
        return false;
    job->state = memcpy(NEW(a, struct project), &(struct project){ manifest, script }, sizeof(struct project));
    return true;
}

/* Any registry that policy knows may be a lock's, and a file is the same from each. */
static void
judge_lock(struct job *job)
{
    struct arena *a = job->arena;
    struct step *typed = job->step,
                locked = { .ecosystem = &pypi_ecosystem, .grammar = &uv_grammar, .frontend = &uv_frontend };
    struct error error = { "" };
    const struct json *lock = lock_path(job) ? caller_toml(job, lock_path(job), &error) : NULL;
    strv registries = job->registries;
    if (*error.text || !job_add(job, lockfile_uv(a, lock, &locked)) || !job_open(job)) {
        job_add(job, *error.text ? verdict_stop(a, REASON_BAD_NAME, "Write it anew with `uv lock`.", "%s.", error.text)
                                 : ALLOW);
        return;
    }
    job->registries = strv_from(a, registries, 0);
    JSON_EACH (entry, json_get(lock, "package")) {
        const struct registry *known =
            policy_registry(job->policy, &pypi_ecosystem, json_get_text(json_get(entry, "source"), "registry"));
        if (known)
            strv_add_once(a, &job->registries, known->url);
    }
    job->step = &locked;
    foreign_judge(job);
    registry_judge(job, locked.packages, (struct asking){ 0 });
    job->step = typed;
    job->registries = registries;
}

void
uv_project_judge(struct job *job)
{
    const struct project *p = job->state;
    struct error ignored; /* uv will say what is wrong with it */
    const char *text = text_or(file_text(job->arena, p->manifest), "");
    if (!p->script && (strstr(text, "git") || strstr(text, "url") || strchr(text, '@')) &&
        !text_eq(job->step->verb, "remove"))
        manifest_pyproject(job->arena, caller_toml(job, p->manifest, &ignored), true, job->step);
    if (python_judge(job) && job->request->dry)
        judge_lock(job);
}

static strv
command(struct job *job, strv start, const char *options)
{
    const struct project *p = job->state;
    strv_extend(job->arena, &start, uv_typed_options(job, options));
    if (p->script)
        PUSH(job->arena, start, text_format(job->arena, "--script=%s", p->script));
    return start;
}

static bool
succeeds_offline(struct job *job, strv args)
{
    strv saved = job->env;
    env_set(job->arena, &job->env, "UV_OFFLINE", "1");
    int status = manager_run(job, &(struct launch){ .args = args, .hushed = true, .unlogged = true });
    job->env = saved;
    return status == 0;
}

/* Under uv's own registry, or under the policy's, which is what the gate writes. */
static bool
lock_is_current(struct job *job)
{
    struct arena *a = job->arena;
    if (!file_exists(lock_path(job)) || words_last(&job->step->words, "upgrade upgrade-package upgrade-group"))
        return false;
    strv args = command(job, STRV(a, "lock", "--locked"), RESOLVING);
    if (succeeds_offline(job, args))
        return true;
    PUSH(a, args, text_format(a, "--default-index=%s", job->registries.n ? job->registries.v[0] : ""));
    return succeeds_offline(job, args);
}

/* Every address of the gate's in TEXT becomes the registry's, spelled as in OLD if that has it. */
static const char *
with_registry_address(struct job *job, const char *text, const char *old)
{
    struct arena *a = job->arena;
    char *own = text_copy(a, job->registries.n ? job->registries.v[0] : "/");
    if (!old || !strstr(old, text_format(a, "\"%s\"", own)))
        own[strlen(own) - 1] = '\0';
    for (const char *at; (at = strstr(text, "registry = \"http://127.0.0.1:")) && strstr(at, URL_GATE_SEGMENT);) {
        const char *mark = strstr(text, URL_GATE_SEGMENT), *start = mark;
        while (start > text && start[-1] != '"')
            start--;
        text = text_replace(a, text, text_slice(a, start, strcspn(start, "\"")), own);
    }
    return text;
}

static void
put_back(struct job *job, const char *path, const char *text)
{
    struct error error;
    struct stat st;
    if (!path || stat(path, &st) < 0 || text_eq(file_text(job->arena, path), text))
        return;
    if (!text)
        unlink(path);
    else if (!file_put(text_or(file_real(job->arena, path), path), text, st.st_mode & 0777, &error))
        job_fault(job, &error);
}

static int
resolve(struct job *job, strv args, const char *old_lock)
{
    struct arena *a = job->arena;
    strv saved = job->env;
    enum action action = job->step->action;
    struct launch launch = { .args = args };
    /* Of the ways to name an index, `uv add` does not copy this one to pyproject.toml. */
    env_set(a, &job->env, "UV_DEFAULT_INDEX", NULL);
    env_set(a, &job->env, "UV_INDEX_URL", uv_index_url(job, job->registries.n ? job->registries.v[0] : NULL));
    foreign_guard_git(job, &job->env, true);
    manager_bypass_proxy(job);
    job->step->action = ACTION_INSTALL;
    int status = manager_run(job, &launch);
    const char *lock = file_text(a, lock_path(job));
    put_back(job, lock_path(job), lock ? with_registry_address(job, lock, old_lock) : NULL);
    if (status)
        registry_explain(job, status, launch.output.data);
    job->step->action = action;
    job->env = saved;
    return status;
}

/* What is left of the typed command once the lock is settled. */
static strv
frozen_command(struct job *job)
{
    struct arena *a = job->arena;
    struct step *step = job->step;
    env_set(a, &job->env, "UV_LOCKED", NULL);
    if (text_among(step->verb, "add remove")) {
        strv args =
            command(job, STRV(a, "sync", "--frozen", *step->verb == 'a' ? "--inexact" : NULL),
                    *step->verb == 'a' ? GENERAL " group package active no-install-*" : GENERAL " package active");
        if (*step->verb == 'a' && words_value(&step->words, "optional"))
            PUSH(a, args, text_format(a, "--extra=%s", words_value(&step->words, "optional")));
        return args;
    }
    strv args = manager_typed_args(job, STRV(a, "--frozen")), kept = { 0 };
    size_t end = step->words.options_end;
    for (size_t i = 0; i < args.n; i++)
        if (i >= end || !text_among(args.v[i], "--locked --frozen --no-sources"))
            PUSH(a, kept, args.v[i]);
    step->words.options_end = end + 1 - (args.n - kept.n);
    return kept;
}

static int
settle_lock(struct job *job, const char *old_lock)
{
    struct arena *a = job->arena;
    const struct step *step = job->step;
    bool edits = text_among(step->verb, "add remove"), locks = text_eq(step->verb, "lock");
    bool frozen = flag(job, "frozen check-exists", "UV_FROZEN"),
         locked = !edits && (flag(job, "locked", "UV_LOCKED") || (locks && words_flag(&step->words, "check")));
    if (frozen)
        return edits || locks ? manager_run(job, &(struct launch){ .args = step->args }) : 0;
    if (edits)
        return resolve(job, manager_typed_args(job, STRV(a, words_flag(&step->words, "no-sync") ? NULL : "--no-sync")),
                       old_lock);
    if (lock_is_current(job))
        return 0;
    env_set(a, &job->env, "UV_LOCKED", NULL);
    int status = resolve(job, locks && !locked ? step->args : command(job, STRV(a, "lock"), RESOLVING), old_lock);
    if (status || !locked || text_eq(file_text(a, lock_path(job)), old_lock))
        return status;
    put_back(job, lock_path(job), old_lock);
    say("uv.lock needs to be updated, but --locked was given. Run `uv lock` to update it.");
    return 1;
}

int
uv_project_run(struct job *job)
{
    struct arena *a = job->arena;
    const struct project *p = job->state;
    const struct step *step = job->step;
    const char *old_lock = file_text(a, lock_path(job)), *old_manifest = file_text(a, p->manifest);
    if (old_lock && strstr(old_lock, URL_GATE_SEGMENT)) /* left by a run that was killed */
        put_back(job, lock_path(job), old_lock = with_registry_address(job, old_lock, NULL));

    int status = settle_lock(job, old_lock);
    bool edits = text_among(step->verb, "add remove"),
         syncs = edits ? !p->script && !flag(job, "no-sync frozen", "UV_NO_SYNC") : text_among(step->verb, "sync run");
    if (status || job->stops.n || text_eq(step->verb, "lock") || (edits && !syncs))
        return status;
    /* `uv run` is typed all day, and mostly has nothing to install. */
    bool idle = text_eq(step->verb, "run") && !words_last(&step->words, "isolated reinstall reinstall-package") &&
                succeeds_offline(job, command(job, STRV(a, "sync", "--frozen", "--inexact", "--check"), SELECTING));
    if (syncs && !idle)
        judge_lock(job);
    if (!job->stops.n)
        status = uv_run_gated(job, frozen_command(job));
    if (edits && (status || job->stops.n)) { /* as uv does when its own sync fails */
        put_back(job, p->manifest, old_manifest);
        put_back(job, lock_path(job), old_lock);
    }
    return status ? status : job->stops.n > 0 && !job->record.installed.n && edits;
}
