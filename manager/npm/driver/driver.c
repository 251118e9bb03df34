/*
 * Judges an npm or npx command. With the caller's own rights, runs it against the run's index; install scripts then go
 * through the script shell, which runs only listed ones.
 */
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/policy/release.h"
#include "lib/state/layout.h"
#include "manager/npm/driver/config.h"
#include "manager/npm/driver/project.h"
#include "manager/npm/driver/scripts.h"
#include "registry/npm/names.h"
#include "runner/job/foreign.h"
#include "runner/job/manager.h"
#include "runner/job/registry.h"
#include "runner/root/install.h"

struct state {
    npm_settings settings;
    struct npm_project project;
    const char *tarball_host; /* npm fetches what a lock has on this host from the gate */
};

static const char *
host_of(struct arena *a, const char *address)
{
    struct url url;
    return url_parse(a, address, &url) ? url.host : NULL;
}

static const char *
scope_of(struct arena *a, const char *name)
{
    return name && *name == '@' ? text_slice(a, name, strcspn(name, ":/")) : NULL;
}

/* `npx tsc` mostly means a program that the project has already, and installs nothing. */
static bool
runs_local_program(struct job *job)
{
    struct arena *a = job->arena;
    const struct step *step = job->step;
    if (step->action != ACTION_EXECUTE || words_last(&step->words, "package"))
        return false;
    if (!step->packages.n)
        return true;
    const char *name = step->packages.v[0].typed, *here = text_or(file_real(a, "."), "/");
    const struct json *manifest = file_json(a, file_nearest(a, here, "package.json"));
    return text_eq(name, step->packages.v[0].name) &&
           (file_nearest(a, here, text_format(a, "node_modules/.bin/%s", name)) ||
            json_get(json_get(manifest, "bin"), name) ||
            file_nearest(a, here, text_format(a, "node_modules/%s/package.json", name)));
}

/* A scope's foreign registry holds only the installs that use that scope. */
static void
add_configured_indexes(struct job *job, const struct state *s)
{
    struct arena *a = job->arena;
    EACH (setting, s->settings) {
        const char *scope = scope_of(a, setting->key);
        bool used = !scope;
        EACH (package, job->step->packages)
            used |= text_eq(scope_of(a, package->name), scope);
        EACH (package, s->project.locked)
            used |= text_eq(scope_of(a, package->name), scope);
        if (used && setting->where && text_ends(setting->key, "registry"))
            PUSH(a, job->step->indexes, (struct index_use){ setting->value, OPTION_INDEX, scope, setting->where });
    }
}

/* Another machine's lock has that machine's registry. npm can replace one host, and that is the one it cannot reach
 * itself. */
static const char *
choose_tarball_host(struct job *job, const struct state *s)
{
    const char *upstream = host_of(job->arena, job->npm_registry);
    EACH (package, s->project.locked) {
        const char *host = host_of(job->arena, package->source);
        const struct registry *own = policy_registry_for(job->policy, &npm_ecosystem, package->name);
        if (host && !text_eq(host, upstream) && own && !own->scope)
            return host;
    }
    return upstream;
}

static void
judge(struct job *job)
{
    struct step *step = job->step;
    struct state *s = job->state = NEW(job->arena, struct state);
    if (runs_local_program(job)) {
        step->action = ACTION_OTHER;
        return;
    }
    if (!step->elevated) {
        s->settings = npm_config_read(job);
        if (!npm_project_read(job, &s->project))
            return;
        add_configured_indexes(job, s);
    }
    registry_judge_indexes(job);
    if (step->elevated && step->action == ACTION_REMOVE) {
        EACH (package, step->packages)
            if (package->origin != ORIGIN_REGISTRY)
                job_add(job, ecosystem_bad_name(job->arena, &npm_ecosystem, package->typed,
                                                "the name of the package to uninstall"));
        return;
    }
    foreign_judge(job);
    registry_judge_bundled(job, s->project.bundled);
    s->tarball_host = choose_tarball_host(job, s);
    packagev packages = { 0 };
    EACH (package, step->packages) {
        /* What `npm update` names is installed already, and is whatever the index then offers. */
        if (!text_eq(step->verb, "update"))
            PUSH(job->arena, packages, *package);
        if (package->name && (package->alias || package->origin != ORIGIN_REGISTRY))
            strv_add_once(job->arena, &s->project.aliases, text_or(package->alias, package->name));
    }
    EACH (package, s->project.locked)
        PUSH(job->arena, packages, *package);
    if (!job->stops.n)
        registry_judge(job, packages,
                       (struct asking){ .expected = s->project.expected, .rerouted_host = s->tarball_host });
}

/* The gate's settings as KEY=VALUE. The first is harmless, in case a typed option at the end takes it for its value. */
static strv
gate_settings(struct job *job, const struct state *s)
{
    struct arena *a = job->arena;
    const char *index = job_url(job, "npm/");
    strv all = STRV(a, "update-notifier=false", text_format(a, "registry=%s", index),
                    text_format(a, "script-shell=%s", layout()->script_shell));
    env_set(a, &all, "replace-registry-host", s->tarball_host);
    EACH (setting, s->settings) {
        const char *scope = scope_of(a, setting->key);
        if (scope && !policy_registry(job->policy, &npm_ecosystem, setting->value))
            env_set(a, &all, setting->key,
                    job_url(job, text_format(a, "scope/%s/%s/", scope, url_encode(a, url_redact(a, setting->value)))));
        else if (scope)
            env_set(a, &all, setting->key, index);
    }
    EACH (source, policy_section(job->policy, &npm_ecosystem)->sources)
        if (source->scope && !env_get(all, text_format(a, "%s:registry", source->scope)))
            env_set(a, &all, text_format(a, "%s:registry", source->scope), index);
    return all;
}

/* These are variables because an npm that does not know them ignores them there. */
static void
guard_foreign(struct job *job)
{
    if (!foreign_any_approved(job, SUBJECT_GIT))
        env_set(job->arena, &job->env, "npm_config_allow_git", "none");
}

static int
run_own(struct job *job, struct state *s, struct launch *launch)
{
    struct arena *a = job->arena;
    strv settings = gate_settings(job, s), more = { 0 };
    const char *shell = npm_config_get(s->settings, "script-shell"),
               *unproxied = text_or(npm_config_get(s->settings, "noproxy"),
                                    text_or(env_get(job->env, "NO_PROXY"), env_get(job->env, "no_proxy")));
    env_set(a, &settings, "noproxy", text_format(a, "%s%s127.0.0.1", text_or(unproxied, ""), unproxied ? "," : ""));
    if (job->step->action == ACTION_EXECUTE && !words_flag(&job->step->words, "ignore-scripts")) {
        PUSH(a, settings, "ignore-scripts=true"); /* npx installs without the script shell */
        env_set(a, &job->env, SCRIPTS_DEFERRED, "1");
    }
    EACH (setting, settings)
        PUSH(a, more, text_format(a, "--%s", *setting));
    if (shell && !text_eq(shell, layout()->script_shell))
        env_set(a, &job->env, SCRIPTS_SHELL, shell);
    env_set(a, &job->env, SCRIPTS_ALIASES, strv_join(a, s->project.aliases, " "));
    env_set(a, &job->env, SCRIPTS_SKIPPED, job_write(job, "skipped", ""));
    if (!foreign_any_approved(job, SUBJECT_URL) && !s->project.locked.n)
        env_set(a, &job->env, "npm_config_allow_remote", "none");
    guard_foreign(job);
    launch->args = manager_typed_args(job, more);
    int status = job->stops.n ? 0 : manager_run(job, launch);
    if (status == 0)
        job->record.installed = npm_project_changes(job, &s->project);
    if (status == 0 && !s->project.roots.n && job->step->action == ACTION_INSTALL &&
        !words_flag(&job->step->words, "dry-run"))
        job->record.installed = job->expected;
    return status;
}

static int
run(struct job *job)
{
    struct arena *a = job->arena;
    if (job->step->elevated)
        return npm_install_as_root(job);

    struct launch launch = { 0 };
    int status = run_own(job, job->state, &launch);
    if (job->record.run.n)
        registry_explain(job, status, launch.output.data);
    strv skipped = { 0 };
    strv lines = text_lines(a, job->folder ? file_text(a, text_path(a, job->folder, "skipped")) : NULL);
    EACH (name, lines)
        strv_add_once(a, &skipped, *name);
    if (skipped.n)
        PUSH(a, job->notes, release_skipped_scripts(a, skipped));
    return status;
}

const struct driver npm_driver = { judge, run };
