#include "manager/cargo/driver/manifests.h"

#include "lib/os/file.h"
#include "manager/cargo/driver/settings.h"
#include "registry/crates/names.h"
#include "runner/job/caller.h"

#define MANIFEST "Cargo.toml"
#define TABLES "dependencies dev-dependencies dev_dependencies build-dependencies build_dependencies"

/* What lies beyond is still judged, by its entries in the lockfile. */
enum { MAX_MANIFESTS = 5000 };

struct collection {
    struct arena *arena;
    const struct cargo_manifest *root;
    cargo_dependencyv all;
};

/* FROM has what the table's entries share. */
static void
collect_table(struct collection *c, struct cargo_dependency from, const struct json *table)
{
    JSON_EACH (entry, table) {
        if (!entry->key)
            continue;

        struct cargo_dependency dependency = from;
        dependency.spec = entry;
        if (json_get_bool(entry, "workspace")) {
            dependency.spec = json_get(json_get(json_get(c->root->toml, "workspace"), "dependencies"), entry->key);
            dependency.directory = text_dirname(c->arena, c->root->path);
        }
        dependency.name = text_or(json_get_text(dependency.spec, "package"), entry->key);
        if (dependency.spec != entry || dependency.name != entry->key)
            dependency.is_plain = false;
        PUSH(c->arena, c->all, dependency);
    }
}

static void
collect_tables(struct collection *c, struct cargo_dependency from, const struct json *parent)
{
    JSON_EACH (table, parent) {
        from.table = table->key;
        if (text_among(table->key, TABLES))
            collect_table(c, from, table);
    }
}

static void
collect_manifest(struct collection *c, const struct cargo_manifest *manifest)
{
    struct cargo_dependency from = { .manifest = manifest, .directory = text_dirname(c->arena, manifest->path) };
    JSON_EACH (platform, json_get(manifest->toml, "target"))
        collect_tables(c, from, platform);

    /* cargo ignores these anywhere else. */
    if (manifest == c->root) {
        JSON_EACH (patches, json_get(manifest->toml, "patch"))
            collect_table(c, from, patches);
        collect_table(c, from, json_get(manifest->toml, "replace"));
    }

    from.is_plain = true;
    collect_tables(c, from, manifest->toml);
}

cargo_dependencyv
cargo_manifests_dependencies(const struct job *job)
{
    const struct cargo_state *state = cargo_state(job);
    struct collection c = { job->arena, state->manifests.v };
    EACH (manifest, state->manifests)
        collect_manifest(&c, manifest);
    JSON_EACH (patches, json_get(state->config.files, "patch"))
        if (c.root)
            collect_table(&c, (struct cargo_dependency){ .manifest = c.root }, patches);
    return c.all;
}

static bool
is_named(struct arena *a, const char *spelling, const char *name)
{
    return spelling && text_eq(crates_ecosystem.name_normal(a, spelling), name);
}

static bool
has_own_source(const struct json *spec)
{
    return json_get(spec, "path") || json_get(spec, "git") || json_get(spec, "registry");
}

bool
cargo_manifests_provide(const struct job *job, const char *name)
{
    struct arena *a = job->arena;
    EACH (manifest, cargo_state(job)->manifests) {
        if (is_named(a, json_get_text(json_get(manifest->toml, "package"), "name"), name))
            return true;
        JSON_EACH (shared, json_get(json_get(manifest->toml, "workspace"), "dependencies"))
            if (is_named(a, shared->key, name))
                return true;
    }

    cargo_dependencyv all = cargo_manifests_dependencies(job);
    EACH (each, all)
        if (is_named(a, each->name, name) && has_own_source(each->spec))
            return true;
    return false;
}

const char *
cargo_manifests_start(const struct job *job)
{
    struct arena *a = job->arena;
    const struct words *words = &job->step->words;
    const char *here = text_or(file_real(a, "."), "/");

    if (cargo_state(job)->kind == CARGO_INSTALLS) {
        if (!words_value(words, "path"))
            return NULL;
        return file_real(a, text_path(a, words_value(words, "path"), MANIFEST));
    }
    if (words_value(words, "manifest-path"))
        return text_path(a, here, words_value(words, "manifest-path"));
    return file_nearest(a, here, MANIFEST);
}

static bool
is_read(const struct cargo_state *state, const char *path)
{
    EACH (manifest, state->manifests)
        if (text_eq(manifest->path, path))
            return true;
    return false;
}

/* DIRECTORIES is a glob. */
static void
watch(struct job *job, const char *directories)
{
    struct arena *a = job->arena;
    struct cargo_state *state = cargo_state(job);
    const char *pattern = text_path(a, directories, MANIFEST);
    if (strv_has(state->watched, pattern))
        return;
    PUSH(a, state->watched, pattern);

    strv paths = file_glob(a, pattern);
    EACH (each, paths) {
        const char *directory = file_real(a, text_dirname(a, *each));
        const char *path = text_path(a, text_or(directory, "/"), MANIFEST);
        if (is_read(state, path) || state->manifests.n == MAX_MANIFESTS)
            continue;

        struct error ignored;
        const struct cargo_manifest manifest = { path, caller_toml(job, path, &ignored) };
        PUSH(a, state->manifests, manifest);
    }
}

static void
watch_path_dependencies(struct job *job, size_t index)
{
    struct arena *a = job->arena;
    const struct cargo_state *state = cargo_state(job);
    struct collection c = { a, state->manifests.v };
    collect_manifest(&c, &state->manifests.v[index]);

    EACH (each, c.all) {
        const char *path = json_get_text(each->spec, "path");
        if (!path)
            continue;
        path = text_path(a, each->directory, path);
        watch(job, file_glob_literal(a, text_or(file_real(a, path), path)));
    }
}

static const char *
lock_path(const struct job *job, const char *directory)
{
    struct arena *a = job->arena;
    const char *named = text_or(words_value(&job->step->words, "lockfile-path"),
                                cargo_config_text(a, &cargo_state(job)->config, "resolver", NULL, "lockfile-path"));
    if (named)
        return text_path(a, text_or(file_real(a, "."), "/"), named);
    return text_path(a, directory, "Cargo.lock");
}

bool
cargo_manifests_read(struct job *job)
{
    struct arena *a = job->arena;
    struct cargo_state *state = cargo_state(job);
    const char *root = cargo_settings_workspace(job);
    if (!root)
        return false;

    const char *directory = text_or(file_real(a, text_dirname(a, root)), "/");
    const char *literal = file_glob_literal(a, directory);
    watch(job, literal);
    if (state->manifests.n == 0)
        return false;
    state->lock = lock_path(job, directory);

    strv members = json_get_strings(a, json_get(state->manifests.v[0].toml, "workspace"), "members");
    EACH (member, members)
        watch(job, text_path(a, literal, *member));
    watch(job, file_glob_literal(a, text_dirname(a, state->manifest)));

    for (size_t i = 0; i < state->manifests.n; i++)
        watch_path_dependencies(job, i);
    return true;
}
