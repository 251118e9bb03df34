/* `sudo npm install -g`, `update` and `uninstall`: stage, inspect, commit. */
#include "manager/npm/root/install.h"
#include "lib/base/ini.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/system.h"
#include "lib/os/trusted.h"
#include "lib/state/layout.h"
#include "manager/npm/root/staged.h"
#include "registry/npm/names.h"
#include "runner/job/foreign.h"
#include "runner/job/git_guard.h"
#include "runner/job/registry.h"

struct install {
    struct job *job;
    struct stage stage;
    const char *prefix, *global_config;
    const struct order *order;
    struct npm_staged staged;
    struct builder script_builder;
    homev homes;
};

static bool
read_settings(struct arena *a, const char *path, ini_entries *entries, struct error *error)
{
    const char *text;
    if (!trusted_read(a, path, RULES_MAX_FILE, &text, error))
        return false;
    *entries = ini_parse(a, text);
    return true;
}

/* As npm works it out, from root's own files: the directory above node's, unless an npmrc says otherwise. */
static bool
find_prefix(struct install *i, struct error *error)
{
    struct job *job = i->job;
    struct arena *a = job->arena;
    strv program = manager_argv(job);
    const char *script = program.v[program.n - 1];
    const char *node = program.n > 1 ? program.v[0] : program_find_system(a, "node", job->policy);
    const char *prefix = text_dirname(a, text_dirname(a, text_or(file_real(a, node), "/")));

    ini_entries builtin, global;
    if (!read_settings(a, text_path(a, text_dirname(a, text_dirname(a, script)), "npmrc"), &builtin, error))
        return false;
    prefix = text_or(ini_get(builtin, "", "prefix"), prefix);
    i->global_config = text_or(ini_get(builtin, "", "globalconfig"), text_path(a, prefix, "etc/npmrc"));
    if (!read_settings(a, i->global_config, &global, error))
        return false;
    i->prefix = trusted_path(a, text_or(ini_get(global, "", "prefix"), prefix), error);
    return i->prefix != NULL;
}

static void
set(struct arena *a, strv *env, const char *key, const char *value)
{
    const char *name = *key == '@' ? key : text_replace(a, key, "-", "_");
    env_set(a, env, text_format(a, "npm_config_%s", name), value);
}

/* These are variables because an npm that does not know one ignores it there. */
static void
add_settings(struct install *i)
{
    struct job *job = i->job;
    struct arena *a = job->arena;
    const char *index = job_url(job, "npm/");
    strv *env = &i->stage.env;
    set(a, env, "registry", index);
    EACH (source, policy_section(job->policy, &npm_ecosystem)->sources)
        if (source->scope)
            set(a, env, text_format(a, "%s:registry", source->scope), index);
    set(a, env, "replace-registry-host", "always"); /* so every tarball is asked of the gate, whatever its URL */
    set(a, env, "allow-remote", "all");
    set(a, env, "allow-git", "all");
    set(a, env, "install-links", "false");
    set(a, env, "prefix", text_path(a, job->directory, "stage"));
    set(a, env, "globalconfig", i->global_config);
    set(a, env, "script-shell", layout()->script_shell);
    set(a, env, "update-notifier", "false");
    set(a, env, "logs-max", "0");
    env_set(a, env, "NODE_DISABLE_COMPILE_CACHE", "1");
}

/* npm may run a repository's `prepare` script to pack it, so that has a sandbox of its own. */
static const char *
pack(struct install *i, size_t index, int *status)
{
    struct job *job = i->job;
    struct arena *a = job->arena;
    const char *room = stage_make_room(&i->stage, "out", &i->stage.builder.user);
    if (!room)
        return NULL;
    struct stage_process process = {
        .launch = { .shown = STRV(a, "npm", "pack", "--loglevel=error", text_format(a, "--pack-destination=%s", room),
                                  "--", i->order->items.v[index].location),
                    .env = strv_from(a, i->stage.env, 0),
                    .hushed = true },
        .sandbox = { .readable = git_guard_local_repositories(job), .writable = STRV(a, room) },
    };
    process.launch.argv = manager_command(job, process.launch.shown);
    set(a, &process.launch.env, "replace-registry-host", "never");
    git_guard(job, &process.launch.env, true);
    if (!stage_add_network(&i->stage, &process.launch.env, &process.sandbox))
        return NULL;
    *status = stage_run(&i->stage, &process);
    if (*status == 0)
        return stage_take_product(&i->stage, room, ".tgz", text_format(a, "packed-%zu", index));
    say_text(buf_text(&process.launch.output));
    registry_explain(job, *status, buf_text(&process.launch.output));
    return NULL;
}

/* Every approved source becomes a tarball of root's, which the service has looked into. */
static int
prepare_sources(struct install *i)
{
    struct job *job = i->job;
    struct arena *a = job->arena;
    for (size_t n = 0; n < job->step->packages.n; n++) {
        const struct order_item *item = &job->order->items.v[n];
        if (item->origin == ORIGIN_REGISTRY)
            continue;
        int status = 0;
        const char *path = item->origin == ORIGIN_GIT ? pack(i, n, &status) : item->location;
        struct json *request = client_request(a, "screen");
        json_put_text(a, request, "source", foreign_pinned_source(a, &job->step->packages.v[n]));
        if (!path || !stage_screen(job, path, request))
            return status ? status : 1;
        i->order = order_with_file(a, i->order, n, item->name, path);
    }
    return 0;
}

static strv
list_installed(struct install *i)
{
    struct arena *a = i->job->arena;
    const char *modules = place_under(a, i->prefix, NPM_MODULES);
    strv places = file_glob(a, text_path(a, modules, "[!@]*")), installed_names = { 0 };
    strv_extend(a, &places, file_glob(a, text_path(a, modules, "@*/*")));
    EACH (place, places) {
        struct stat st;
        if (lstat(*place, &st) == 0 && S_ISDIR(st.st_mode))
            PUSH(a, installed_names, place_within(*place, modules));
    }
    return installed_names;
}

static bool
is_named(const struct order *order, const char *required_as)
{
    EACH (item, order->items)
        if (text_eq(text_or(item->alias, item->name), required_as))
            return true;
    return false;
}

/* A stage is empty, so there `npm update -g` is an install of the newest of what the machine has. */
static bool
choose_updates(struct install *i)
{
    struct arena *a = i->job->arena;
    strv installed_names = list_installed(i), names = { 0 };
    EACH (required_as, installed_names) {
        if (!npm_ecosystem.name_valid(*required_as) || (i->order->items.n && !is_named(i->order, *required_as)))
            continue;
        const char *manifest = place_under(a, i->prefix, text_format(a, NPM_MODULES "/%s/package.json", *required_as));
        const char *name = json_get_text(file_json(a, manifest), "name");
        bool aliased = npm_ecosystem.name_valid(name) && !text_eq(name, *required_as);
        PUSH(a, names, aliased ? text_format(a, "%s@npm:%s", *required_as, name) : *required_as);
    }
    return job_add(i->job, order_with_names(a, i->order, names, &i->order));
}

/* With no process of its own, npm can run no package's code, whatever a shrinkwrap or a flaw makes it try. */
static int
run_npm(struct install *i, const char *root)
{
    struct job *job = i->job;
    struct arena *a = job->arena;
    bool needs_git = foreign_any_approved(job, SUBJECT_GIT), is_script = manager_argv(job).n > 1;
    struct stage_process process = {
        .launch = { .shown = order_argv(a, i->order, (strv){ 0 }), .env = strv_from(a, i->stage.env, 0) },
        .sandbox = { .readable = git_guard_local_repositories(job),
                     .writable = STRV(a, root),
                     .network = SANDBOX_GATE_ONLY,
                     .no_children = is_script && !needs_git },
    };
    strv *env = &process.launch.env;
    process.launch.argv = manager_command(job, process.launch.shown);
    set(a, env, "proxy", job->gate);
    set(a, env, "https-proxy", job->gate);
    set(a, env, "noproxy", "127.0.0.1");
    env_set(a, env, "https_proxy", job->gate);
    git_guard(job, env, true);

    int status = stage_run(&i->stage, &process);
    if (status != 0)
        registry_explain(job, status, buf_text(&process.launch.output));
    return status;
}

static bool
plan_install(void *context, struct commit *commit)
{
    struct install *i = context;
    struct job *job = i->job;
    struct table noted = { 0 };
    EACH (each, i->staged.packages) {
        const struct origin_facts *facts = &(*each)->facts;
        const char *key = text_format(job->arena, "%s@%s", facts->name, text_or(facts->version, ""));
        if ((*each)->dropped || table_get(&noted, key))
            continue;
        table_put(job->arena, &noted, key, &noted);
        PUSH(job->arena, job->record.installed, (struct installed){ facts->name, text_or(facts->version, "unknown") });
    }
    return npm_place(&i->staged, commit);
}

static int
install(struct install *i)
{
    struct job *job = i->job;
    struct arena *a = job->arena;
    add_settings(i);
    bool updating = text_eq(i->order->verb, "update");
    if (updating && !choose_updates(i))
        return 1;
    if (!i->order->items.n) {
        PUSH(a, job->record.run, order_argv(a, job->order, (strv){ 0 }));
        return 0;
    }

    int status = updating ? 0 : prepare_sources(i);
    if (status != 0)
        return status;
    const char *root = stage_make_room(&i->stage, "stage", &i->stage.builder.user);
    status = root ? run_npm(i, root) : EXIT_UNAVAILABLE;
    if (status != 0)
        return status;

    const struct json *served = json_get(job_ask(job, client_request(a, "served")), "served");
    i->staged = (struct npm_staged){ job, i->prefix, { a, root, { i->stage.builder.user.uid } }, served };
    if (job->stops.n || !npm_staged_read(&i->staged))
        return 1;
    status = npm_scripts_run(&i->stage, &i->staged, &i->script_builder, &i->homes);
    if (status == 0)
        status = stage_commit(job, plan_install, i);
    if (status == 0)
        npm_homes_deliver(job, i->homes);
    return status;
}

static bool
plan_uninstall(void *context, struct commit *commit)
{
    struct install *i = context;
    struct job *job = i->job;
    struct arena *a = job->arena;
    EACH (item, job->order->items) {
        const char *required_as = text_or(item->alias, item->name);
        if (!required_as)
            continue;
        size_t before = commit->old_trees.n;
        npm_remove(a, i->prefix, required_as, commit);
        PUSH(a, job->notes,
             text_format(a, commit->old_trees.n > before ? "removed %s." : "%s is not installed.", required_as));
    }
    return true;
}

static int
uninstall(struct install *i)
{
    struct job *job = i->job;
    if (!job->order->items.n) {
        job_add(job, verdict_stop(job->arena, REASON_BAD_NAME, "Name at least one package.",
                                  "there is nothing to uninstall."));
        return 1;
    }
    PUSH(job->arena, job->record.run, order_argv(job->arena, job->order, (strv){ 0 }));
    return order_flag(job->order, "dry-run") ? 0 : stage_commit(job, plan_uninstall, i);
}

int
npm_install_as_root(struct job *job)
{
    struct install i = { .job = job, .order = job->order };
    struct error error;
    if (!find_prefix(&i, &error)) {
        job_add(job, verdict_stop(job->arena, REASON_BAD_ENV, "Install without sudo, or ask the operator to mend this.",
                                  "root cannot tell where npm's global packages go: %s.", error.text));
        return 1;
    }
    if (job->step->action == ACTION_REMOVE)
        return uninstall(&i);
    int status = stage_open(job, &i.stage) ? install(&i) : EXIT_UNAVAILABLE;
    builder_return(&i.script_builder);
    stage_close(&i.stage);
    return status;
}
