/* Install scripts in a stage. They run as a second build user, who is lent the files of one package at a time. */
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/policy/release.h"
#include "manager/npm/root/loan.h"
#include "registry/npm/names.h"

#include <stdlib.h>

typedef VEC(struct npm_package *) packages;

static bool
has_scripts(const struct npm_staged *s, const struct npm_package *package)
{
    JSON_EACH (script, json_get(package->manifest, "scripts"))
        if (text_among(script->key, "preinstall install postinstall"))
            return true;

    /* npm runs node-gyp for a binding.gyp, with no script that asks for it. */
    if (json_is(json_get(package->manifest, "gypfile"), JSON_FALSE))
        return false;
    return staged_find(&s->tree, text_path(s->job->arena, package->path, "binding.gyp")) != NULL;
}

static size_t
depth_of(const struct npm_package *package)
{
    size_t depth = 0;
    for (const struct npm_package *up = package->parent; up; up = up->parent)
        depth++;
    return depth;
}

/* As npm has it. */
static int
by_depth_and_path(const void *x, const void *y)
{
    const struct npm_package *first = *(struct npm_package *const *)x;
    const struct npm_package *second = *(struct npm_package *const *)y;
    if (depth_of(first) < depth_of(second))
        return -1;
    if (depth_of(first) > depth_of(second))
        return 1;
    return strcmp(first->path, second->path);
}

static packages
choose(struct npm_staged *s)
{
    struct job *job = s->job;
    const struct patterns *listed = &policy_section(job->policy, &npm_ecosystem)->scripts;
    packages chosen = { 0 };
    strv skipped = { 0 };
    EACH (each, s->packages) {
        struct npm_package *package = *each;
        if (!has_scripts(s, package))
            continue;
        if (package->genuine && patterns_match(listed, package->facts.name, package->facts.version, false))
            PUSH(job->arena, chosen, package);
        else if (!package->bundled)
            strv_add_once(job->arena, &skipped, package->facts.name);
    }

    if (skipped.n)
        PUSH(job->arena, job->notes, release_skipped_scripts(job->arena, skipped));
    if (chosen.n)
        qsort(chosen.v, chosen.n, sizeof(*chosen.v), by_depth_and_path);
    return chosen;
}

/* node-gyp would otherwise download the headers that most builds of Node come with. */
static const char *
node_directory(struct job *job)
{
    struct arena *a = job->arena;
    const char *node = file_real(a, manager_argv(job).v[0]);
    const char *prefix = text_dirname(a, text_dirname(a, text_or(node, "/")));
    if (!file_exists(text_path(a, prefix, "include/node/node.h")))
        return NULL;
    return prefix;
}

static int
run_scripts_of(struct stage *stage, struct npm_staged *s, const struct npm_package *package, const struct user *user,
               const char *home, strv also_lent)
{
    struct job *job = s->job;
    struct arena *a = job->arena;
    const char *directory = text_path(a, s->tree.root, package->path);
    struct stage_process process = {
        .launch = { .shown = STRV(a, "npm", "rebuild", "--global", "--ignore-scripts=false", "--no-bin-links",
                                  "--loglevel=error", "--", directory),
                    .env = strv_from(a, stage->env, 0) },
        .sandbox = { .readable = STRV(a, s->tree.root), .writable = STRV(a, directory) },
        .user = user,
        .home = home,
    };
    EACH (path, also_lent)
        PUSH(a, process.sandbox.writable, text_path(a, s->tree.root, *path));
    process.launch.argv = manager_command(job, process.launch.shown);

    strv *env = &process.launch.env;
    env_set(a, env, "npm_config_script_shell", "/bin/sh");
    env_set(a, env, "npm_config_dangerously_allow_all_scripts", "true"); /* it is given this one package */
    env_set(a, env, "npm_config_nodedir", node_directory(job));
    if (!stage_add_network(stage, env, &process.sandbox))
        return EXIT_POLICY;
    return stage_run(stage, &process);
}

/* Does some package list it as optional, and none need it? A global package has been asked for by name. */
static bool
is_optional(const struct npm_staged *s, const struct npm_package *package)
{
    if (!package->parent)
        return false;

    bool optional = false;
    EACH (each, s->packages) {
        const struct json *manifest = (*each)->manifest;
        if (json_get(json_get(manifest, "optionalDependencies"), package->required_as))
            optional = true;
        else if (json_get(json_get(manifest, "dependencies"), package->required_as))
            return false;
    }
    return optional;
}

/* npm does without an optional dependency whose script fails. */
static void
drop(struct npm_staged *s, struct npm_package *package)
{
    EACH (each, s->packages)
        if (*each == package || place_within((*each)->path, package->path))
            (*each)->dropped = true;
    PUSH(s->job->arena, s->job->notes,
         text_format(s->job->arena, "note: the optional dependency %s was left out, as its install script failed.",
                     package->facts.name));
}

static bool
is_among(packages chosen, const struct npm_package *package)
{
    EACH (each, chosen)
        if (*each == package)
            return true;
    return false;
}

static bool
relocate_all(struct npm_staged *s, packages chosen, homev homes)
{
    EACH (entry, s->tree.entries) {
        if (!is_among(chosen, npm_staged_owner(s, (*entry)->path)))
            continue;
        if (!npm_relocate(s, &s->tree, *entry, homes))
            return false;
    }

    EACH (home, homes) {
        EACH (entry, home->entries) {
            if (!text_starts((*entry)->path, ".cache/"))
                continue;
            if (!npm_relocate(s, home, *entry, homes))
                return false;
        }
    }
    return true;
}

/* Takes the stage back from USER, and lists what the scripts have left in HOME_NAME. False after adding a stop. */
static bool
collect(struct stage *stage, struct npm_staged *s, const struct user *user, const char *home_name, homev *homes)
{
    struct job *job = s->job;
    struct arena *a = job->arena;
    struct error error;
    if (!npm_loan_end(s, &stage->builder.user, &error))
        return job_fault(job, &error);

    struct staged_tree home = { .arena = a, .root = text_path(a, job->directory, home_name), .owners = { user->uid } };
    if (!staged_scan(&home, &error))
        return job_fault(job, &error);
    PUSH(a, *homes, home);
    return true;
}

static int
run_one(struct stage *stage, struct npm_staged *s, struct npm_package *package, const struct user *user, homev *homes)
{
    struct job *job = s->job;
    struct error error;
    struct npm_loan loan = { 0 };
    if (!npm_loan_make(s, package, user, &loan, &error)) {
        job_fault(job, &error);
        return EXIT_UNAVAILABLE;
    }

    const char *home_name = text_format(job->arena, "home-%zu", homes->n);
    int status = run_scripts_of(stage, s, package, user, home_name, loan.paths);
    bool stopped = job->interrupted || job->stops.n;
    if (status != EXIT_SUCCESS) {
        if (stopped || !is_optional(s, package))
            return status;
        drop(s, package);
    }
    if (stopped)
        return EXIT_UNAVAILABLE;

    if (!npm_staged_read(s))
        return EXIT_FAILURE;
    if (!npm_loan_check(s, package, &loan))
        return EXIT_FAILURE;
    if (!collect(stage, s, user, home_name, homes))
        return EXIT_UNAVAILABLE;
    return EXIT_SUCCESS;
}

int
npm_scripts_run(struct stage *stage, struct npm_staged *s, struct builder *builder, homev *homes)
{
    packages chosen = choose(s);
    if (!chosen.n || words_flag(&s->job->step->words, "ignore-scripts"))
        return EXIT_SUCCESS;

    if (!stage_take_builder(s->job, builder))
        return EXIT_UNAVAILABLE;
    s->tree.owners[1] = builder->user.uid;

    EACH (package, chosen) {
        if ((*package)->dropped)
            continue;
        int status = run_one(stage, s, *package, &builder->user, homes);
        if (status != EXIT_SUCCESS)
            return status;
    }

    if (!relocate_all(s, chosen, *homes))
        return EXIT_UNAVAILABLE;
    return EXIT_SUCCESS;
}
