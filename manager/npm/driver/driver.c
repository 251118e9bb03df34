/* Judges an npm or npx command, and runs it in a stage or with the caller's own rights. */
#include "manager/npm/driver/driver.h"

#include "lib/base/url.h"
#include "lib/os/file.h"
#include "manager/npm/driver/deferred.h"
#include "manager/npm/driver/own_rights.h"
#include "manager/npm/driver/scripts.h"
#include "manager/npm/grammar/grammar.h"
#include "manager/npm/root/install.h"
#include "runner/job/ask.h"
#include "runner/job/foreign.h"
#include "runner/job/registry.h"

static const char *
host_of(struct arena *a, const char *text)
{
    struct url url;
    return url_parse(a, text, &url) ? url.host : NULL;
}

static bool
project_has_program(struct arena *a, const char *name)
{
    const char *here = text_or(file_real(a, "."), "/");
    if (file_nearest(a, here, text_format(a, "node_modules/.bin/%s", name)))
        return true;
    const struct json *manifest = file_json(a, file_nearest(a, here, "package.json"));
    if (json_get(json_get(manifest, "bin"), name))
        return true;
    return file_nearest(a, here, text_format(a, "node_modules/%s/package.json", name)) != NULL;
}

/* `npx tsc` mostly means a program that the project has already, and installs nothing. */
static bool
runs_local_program(struct arena *a, const struct step *step)
{
    if (step->action != ACTION_EXECUTE || words_last(&step->words, "package"))
        return false;
    if (step->packages.n == 0)
        return true;
    const struct package *wanted = &step->packages.v[0];
    return text_eq(wanted->typed, wanted->name) && project_has_program(a, wanted->name);
}

static bool
any_in_scope(struct arena *a, packagev packages, const char *scope)
{
    EACH (package, packages)
        if (text_eq(npm_scope_of(a, package->name), scope))
            return true;
    return false;
}

/* A scope's foreign registry holds only the installs that use that scope. */
static void
add_configured_indexes(struct arena *a, struct step *draft, const struct npm_facts *facts)
{
    EACH (setting, facts->settings) {
        if (!setting->where || !text_ends(setting->key, "registry"))
            continue;
        const char *scope = npm_scope_of(a, setting->key);
        if (!scope || any_in_scope(a, draft->packages, scope) || any_in_scope(a, facts->workspace.locked, scope))
            PUSH(a, draft->indexes, (struct index_use){ setting->value, OPTION_INDEX, scope, setting->where });
    }
}

/* Another machine's lock has that machine's registry. npm can replace one host, which is the one it cannot reach. */
static const char *
choose_tarball_host(const struct job *job, const struct npm_facts *facts)
{
    const char *own_host = NULL;
    if (job->registries.n > 0)
        own_host = host_of(job->arena, job->registries.v[0]);

    EACH (package, facts->workspace.locked) {
        const char *host = host_of(job->arena, package->source);
        const struct registry *registry = policy_registry_for(job->policy, &npm_ecosystem, package->name);
        bool is_upstreams = registry && !registry->scope;
        if (is_upstreams && host && !text_eq(host, own_host))
            return host;
    }
    return own_host;
}

static void
note_aliases(struct arena *a, const struct step *step, strv *aliases)
{
    EACH (package, step->packages) {
        bool is_other_package = package->alias || package->origin != ORIGIN_REGISTRY;
        if (package->name && is_other_package)
            strv_add_once(a, aliases, text_or(package->alias, package->name));
    }
}

static bool
removes_for_root(const struct step *step)
{
    return step->elevated && step->action == ACTION_REMOVE;
}

static void
require_names(struct job *job)
{
    EACH (package, job->step->packages)
        if (package->origin != ORIGIN_REGISTRY)
            job_add(job, ecosystem_bad_name(job->arena, &npm_ecosystem, package->typed,
                                            "the name of the package to uninstall"));
}

static enum gathered
gather(struct job *job, struct step *draft)
{
    struct arena *a = job->arena;
    struct npm_facts *facts = NEW(a, struct npm_facts);
    job->state = facts;
    if (runs_local_program(a, draft)) {
        draft->action = ACTION_OTHER;
        return GATHERED_FETCHES_NOTHING;
    }

    if (!draft->elevated) {
        facts->settings = npm_config_read(job);
        if (!npm_workspace_read(job, draft, &facts->workspace))
            return GATHERED_TO_JUDGE;
        add_configured_indexes(a, draft, facts);
    }
    registry_choose(job);
    if (removes_for_root(draft)) {
        require_names(job);
        return GATHERED_TO_JUDGE;
    }

    foreign_pin_all(job, draft);
    facts->tarball_host = choose_tarball_host(job, facts);
    note_aliases(a, draft, &facts->workspace.aliases);
    return GATHERED_TO_JUDGE;
}

static void
judge(struct job *job)
{
    const struct npm_facts *facts = job->state;
    if (removes_for_root(job->step))
        return;
    registry_judge_bundled(job, facts->workspace.bundled);
    if (job->stops.n > 0)
        return;

    /* What `npm update` names is installed already, and becomes whatever the index then offers. */
    packagev packages = { 0 };
    EACH (package, job->step->packages)
        if (!text_eq(job->step->verb, "update"))
            PUSH(job->arena, packages, *package);
    EACH (package, facts->workspace.locked)
        PUSH(job->arena, packages, *package);
    registry_judge(job, packages,
                   (struct asking){ .expected = facts->workspace.expected, .rerouted_host = facts->tarball_host });
}

static int
run(struct job *job)
{
    if (job->step->elevated)
        return npm_install_as_root(job);
    return npm_run_with_own_rights(job, job->state);
}

static void
find_cause(struct job *job, const struct json *report, const char *output)
{
    (void)report;
    registry_judge_output(job, output, "No matching version found for ", (struct asking){ .unsatisfied = true });
    if (strstr(output, "EALLOWREMOTE") || strstr(output, "EALLOWGIT"))
        job_add(job, verdict_stop(job->arena, REASON_FOREIGN_SOURCE,
                                  "It has no id to approve, as npm did not ask the gate for it. Name that source in an "
                                  "`npm install` of its own, to get a hold that a person can approve.",
                                  "a dependency names a URL or a git repository, which npm's error above shows."));
}

static void
prepare_exec(struct job *job)
{
    const struct step *step = job->step;
    if (step->frontend != &npm_frontend)
        return;
    npm_config_send_upstream(job);

    /* These install nothing, but the system-wide setting sends them to the fixed port. */
    if (step->words.operands.n > 0 && text_among(step->words.operands.v[0], "pack cache"))
        job_wake_service(job);
}

static int
script_shell_main(struct arena *a, strv argv, strv env)
{
    npm_deferred_scripts_run(a, &env);
    return npm_script_run(a, strv_from(a, argv, 1), env);
}

static const struct side_program side_programs[] = { { "script-shell", script_shell_main }, { 0 } };

const struct driver npm_driver = {
    .grammar = &npm_grammar,
    .gather = gather,
    .judge = judge,
    .run = run,
    .find_cause = find_cause,
    .prepare_exec = prepare_exec,
    .bypass_index = npm_config_send_upstream,
    .side_programs = side_programs,
    .system_program = "npm",
    .ca_variable = "NODE_EXTRA_CA_CERTS",
    .configuration_files = "npmrc",
};
