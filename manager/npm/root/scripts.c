/*
 * Install scripts in a stage. They run as a second build user, who is lent the files of one package at a time. A
 * package's dependencies lie inside its directory, so only their owner can keep a script away from them.
 */
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/policy/release.h"
#include "manager/npm/root/staged.h"
#include "registry/npm/names.h"

#include <fcntl.h>
#include <stdlib.h>

typedef VEC(struct npm_package *) packages;

static bool
has_scripts(const struct npm_staged *s, const struct npm_package *package)
{
    JSON_EACH (script, json_get(package->manifest, "scripts"))
        if (text_among(script->key, "preinstall install postinstall"))
            return true;
    if (json_is(json_get(package->manifest, "gypfile"), JSON_FALSE))
        return false;
    return staged_find(&s->tree, text_path(s->job->arena, package->path, "binding.gyp")) != NULL;
}

static size_t
depth_of(const struct npm_package *package)
{
    return package->parent ? 1 + depth_of(package->parent) : 0;
}

/* As npm has it. */
static int
by_depth_and_path(const void *x, const void *y)
{
    const struct npm_package *first = *(struct npm_package *const *)x, *second = *(struct npm_package *const *)y;
    if (depth_of(first) != depth_of(second))
        return depth_of(first) < depth_of(second) ? -1 : 1;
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

/* The package's node_modules, and the directories of scopes in it. */
static bool
holds_packages(struct arena *a, const struct npm_package *package, const struct staged *entry)
{
    const char *modules = text_path(a, package->path, "node_modules");
    if (!S_ISDIR(entry->st.st_mode))
        return false;
    if (text_eq(entry->path, modules))
        return true;
    return text_eq(text_dirname(a, entry->path), modules) && *text_basename(entry->path) == '@';
}

/* In a sticky directory the script can add names, but cannot move or remove the packages that are there. */
static bool
make_sticky(const struct staged_tree *tree, const struct staged *entry, struct error *error)
{
    AUTO_CLOSE int fd = staged_open(tree, entry, O_RDONLY | O_DIRECTORY, error);
    return fd >= 0 && (fchmod(fd, S_ISVTX | 0777) == 0 || FAIL_ERRNO(error, "open %.300s to a script", entry->path));
}

static bool
lend(struct npm_staged *s, const struct npm_package *package, const struct user *user, struct error *error)
{
    struct arena *a = s->job->arena;
    EACH (each, s->tree.entries) {
        struct staged *entry = *each;
        if (!text_starts(entry->path, package->path))
            continue;
        const struct npm_package *owner = npm_staged_owner(s, entry->path);
        while (owner && owner->bundled)
            owner = owner->parent;
        if (owner != package)
            continue;
        bool ok = holds_packages(a, package, entry) ? make_sticky(&s->tree, entry, error)
                                                    : staged_chown(&s->tree, entry, user->uid, user->gid, error);
        if (!ok)
            return false;
    }
    return true;
}

static bool
depends_on(const struct npm_package *package, const char *required_as)
{
    JSON_EACH (field, package->manifest)
        if (text_among(field->key, "dependencies optionalDependencies peerDependencies") &&
            json_get(field, required_as))
            return true;
    return false;
}

/* An optional dependency that holds PACKAGE's binary for this platform, and that nothing else uses. */
static bool
is_platform_package(const struct npm_staged *s, const struct npm_package *package, const struct npm_package *other)
{
    if (!other->genuine || !other->parent || other->top != package->top)
        return false;
    const char *pinned = json_get_text(json_get(package->manifest, "optionalDependencies"), other->required_as);
    if (!text_eq(pinned, package->facts.version) || !json_get(other->manifest, "os"))
        return false;
    EACH (each, s->packages)
        if (*each != package && depends_on(*each, other->required_as))
            return false;
    return true;
}

/* The platform packages that a script has been lent, and what was in them. */
struct loan {
    strv paths;
    struct table contents; /* by each entry's path */
};

/* NULL for a file that cannot be read. */
static const char *
content_of(const struct staged_tree *tree, const struct staged *entry)
{
    if (S_ISDIR(entry->st.st_mode))
        return "a directory";
    if (entry->target)
        return text_format(tree->arena, "a link to %s", entry->target);
    return staged_digest(tree, entry);
}

/*
 * bun's script moves its binary out of such a package, and esbuild's makes a hard link to it. Only an owner can do
 * either. So they are lent too, and check_only_taken() then refuses every change but a removal.
 */
static bool
lend_platform_packages(struct npm_staged *s, const struct npm_package *package, const struct user *user,
                       struct loan *loan, struct error *error)
{
    struct arena *a = s->job->arena;
    EACH (other, s->packages) {
        if (!is_platform_package(s, package, *other))
            continue;
        PUSH(a, loan->paths, (*other)->path);
        EACH (entry, s->tree.entries)
            if (place_within((*entry)->path, (*other)->path))
                table_put(a, &loan->contents, (*entry)->path, (void *)content_of(&s->tree, *entry));
        if (!lend(s, *other, user, error))
            return false;
    }
    return true;
}

static bool
check_only_taken(struct npm_staged *s, const struct npm_package *package, const struct loan *loan)
{
    EACH (lent, loan->paths) {
        EACH (each, s->tree.entries) {
            const struct staged *entry = *each;
            if (!place_within(entry->path, *lent))
                continue;
            const char *before = table_get(&loan->contents, entry->path);
            if (before && text_eq(before, content_of(&s->tree, entry)))
                continue;
            const char *place = text_path(s->job->arena, s->prefix, entry->path);
            return job_add(s->job, place_never(s->job, &package->facts, place,
                                               "its install script has written into another package"));
        }
    }
    return true;
}

static bool
take_back(struct npm_staged *s, const struct user *user, struct error *error)
{
    EACH (entry, s->tree.entries)
        if ((*entry)->st.st_uid != user->uid && !staged_chown(&s->tree, *entry, user->uid, user->gid, error))
            return false;
    return true;
}

/* node-gyp would otherwise download the headers that most builds of Node come with. */
static const char *
node_directory(struct job *job)
{
    struct arena *a = job->arena;
    const char *node = file_real(a, manager_argv(job).v[0]);
    const char *prefix = text_dirname(a, text_dirname(a, text_or(node, "/")));
    return file_exists(text_path(a, prefix, "include/node/node.h")) ? prefix : NULL;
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
    strv *env = &process.launch.env;
    EACH (path, also_lent)
        PUSH(a, process.sandbox.writable, text_path(a, s->tree.root, *path));
    process.launch.argv = manager_command(job, process.launch.shown);
    env_set(a, env, "npm_config_script_shell", "/bin/sh");
    env_set(a, env, "npm_config_dangerously_allow_all_scripts", "true"); /* it is given this one package */
    env_set(a, env, "npm_config_nodedir", node_directory(job));
    if (!stage_add_network(stage, env, &process.sandbox))
        return EXIT_POLICY;
    return stage_run(stage, &process);
}

static bool
is_optional(const struct npm_staged *s, const struct npm_package *package)
{
    bool optional = false;
    EACH (each, s->packages) {
        const struct json *manifest = (*each)->manifest;
        if (json_get(json_get(manifest, "optionalDependencies"), package->required_as))
            optional = true;
        else if (json_get(json_get(manifest, "dependencies"), package->required_as))
            return false;
    }
    return optional && package->parent;
}

/* npm does without an optional dependency whose script fails. */
static void
drop(struct npm_staged *s, struct npm_package *package)
{
    EACH (each, s->packages)
        (*each)->dropped |= *each == package || place_within((*each)->path, package->path) != NULL;
    PUSH(s->job->arena, s->job->notes,
         text_format(s->job->arena, "note: the optional dependency %s was left out, as its install script failed.",
                     package->facts.name));
}

static bool
relocate_all(struct npm_staged *s, packages chosen, homev homes)
{
    EACH (entry, s->tree.entries) {
        const struct npm_package *owner = npm_staged_owner(s, (*entry)->path);
        EACH (package, chosen)
            if (*package == owner && !npm_relocate(s, &s->tree, *entry, homes))
                return false;
    }
    EACH (home, homes)
        EACH (entry, home->entries)
            if (text_starts((*entry)->path, ".cache/") && !npm_relocate(s, home, *entry, homes))
                return false;
    return true;
}

static int
run_one(struct stage *stage, struct npm_staged *s, struct npm_package *package, const struct user *user, homev *homes)
{
    struct job *job = s->job;
    struct arena *a = job->arena;
    const char *name = text_format(a, "home-%zu", homes->n);
    struct error error;
    struct loan loan = { 0 };
    if (!lend(s, package, user, &error) || !lend_platform_packages(s, package, user, &loan, &error)) {
        job_fault(job, &error);
        return EXIT_UNAVAILABLE;
    }
    int status = run_scripts_of(stage, s, package, user, name, loan.paths);
    if (job->interrupted || job->stops.n || (status != 0 && !is_optional(s, package)))
        return status ? status : EXIT_UNAVAILABLE;
    if (status != 0)
        drop(s, package);
    if (!npm_staged_read(s) || !check_only_taken(s, package, &loan))
        return 1;

    struct staged_tree home = { a, text_path(a, job->directory, name), { user->uid } };
    if (!take_back(s, &stage->builder.user, &error) || !staged_scan(&home, &error)) {
        job_fault(job, &error);
        return EXIT_UNAVAILABLE;
    }
    PUSH(a, *homes, home);
    return 0;
}

int
npm_scripts_run(struct stage *stage, struct npm_staged *s, struct builder *builder, homev *homes)
{
    packages chosen = choose(s);
    if (!chosen.n || words_flag(&s->job->step->words, "ignore-scripts"))
        return 0;
    if (!stage_take_builder(s->job, builder))
        return EXIT_UNAVAILABLE;
    s->tree.owners[1] = builder->user.uid;
    EACH (package, chosen) {
        int status = (*package)->dropped ? 0 : run_one(stage, s, *package, &builder->user, homes);
        if (status != 0)
            return status;
    }
    return relocate_all(s, chosen, *homes) ? 0 : EXIT_UNAVAILABLE;
}
