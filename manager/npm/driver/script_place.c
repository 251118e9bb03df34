#include "manager/npm/driver/script_place.h"

#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/state/gate_clock.h"
#include "manager/npm/driver/scripts.h"
#include "registry/npm/names.h"

#define MODULES "/node_modules/"

const char *
npm_installed_as(const char *directory)
{
    const char *name = NULL;
    for (const char *at = strstr(directory, MODULES); at; at = strstr(at + 1, MODULES))
        name = at + strlen(MODULES);
    return name;
}

static bool
chooses_own_dependencies(struct arena *a, const char *directory)
{
    const struct json *manifest = file_json(a, text_path(a, directory, "package.json"));
    if (!manifest)
        return false;
    const struct json *bundle = json_get(manifest, "bundleDependencies");
    if (!bundle)
        bundle = json_get(manifest, "bundledDependencies");
    if (json_first(bundle) || json_is(bundle, JSON_TRUE))
        return true;
    return file_exists(text_path(a, directory, "npm-shrinkwrap.json"));
}

/* A package that bundles or shrinkwraps its dependencies can put anything under any name. */
static bool
is_enclosed(struct arena *a, const char *directory)
{
    for (const char *name = npm_installed_as(directory); name; name = npm_installed_as(directory)) {
        directory = text_slice(a, directory, (size_t)(name - directory) - strlen(MODULES));
        if (npm_installed_as(directory) && chooses_own_dependencies(a, directory))
            return true;
    }
    return false;
}

static bool
may_be_tarball_of(struct arena *a, const char *resolved, const char *name)
{
    const char *named = strstr(resolved, text_format(a, "/%s/-/", name));
    if (!named || !text_among(resolved, "http:* https:*"))
        return false;
    const char *before = text_basename(text_slice(a, resolved, (size_t)(named - resolved)));
    return *before != '@'; /* that would be a scope's package of the same name */
}

static bool
is_known(const char *resolved)
{
    return *resolved && !text_among(resolved, "null undefined");
}

/* The project's lockfile is out of every script's reach. */
static bool
is_locked(struct arena *a, const struct script_place *place)
{
    const char *project = text_dirname(a, place->tree);
    const struct json *lock = file_json(a, text_path(a, project, "package-lock.json"));
    const char *key = text_format(a, "node_modules%s", place->directory + strlen(place->tree));
    const struct json *entry = json_get(json_get(lock, "packages"), key);
    return entry && !json_get_bool(entry, "inBundle") && !json_get_text(entry, "name");
}

/* pnpm and bun name a directory of their virtual store for the release in it, or else for its URL or path. */
static bool
is_stored_release(struct arena *a, const struct script_place *place, const char *version)
{
    const char *within = place->directory + strlen(place->tree);
    const char *stored = text_or(text_after(within, "/.pnpm/"), text_after(within, "/.bun/"));
    if (!stored || !npm_ecosystem.version_valid(version))
        return false;

    const char *rest = text_after(stored, text_format(a, "%s@%s", text_replace(a, place->name, "/", "+"), version));
    if (!text_among(rest, "/* _* +*"))
        return false;
    return text_eq(strchr(rest, '/'), text_format(a, MODULES "%s", place->name));
}

/* Whatever lies inside another package may have come in that one's tarball, and npm believes its `_resolved`. */
static bool
was_fetched_by_npm(struct arena *a, const struct script_place *place, const char *resolved)
{
    if (!npm_installed_as(place->directory + strlen(place->tree)))
        return true;
    if (json_get(file_json(a, text_path(a, place->directory, "package.json")), "_resolved"))
        return false;
    if (is_enclosed(a, place->directory))
        return false;
    return is_known(resolved) || is_locked(a, place);
}

/* A package's own package.json may claim any name, so the name must also be that of its directory and its tarball. */
static bool
is_genuine(struct arena *a, const struct script_place *place, strv env)
{
    const char *name = place->name;
    if (!text_eq(env_get(env, "npm_package_name"), name) || text_among(name, env_get(env, SCRIPTS_ALIASES)))
        return false;
    const char *resolved = url_decode(a, text_or(env_get(env, "npm_package_resolved"), ""));
    if (is_known(resolved) && !may_be_tarball_of(a, resolved, name))
        return false;
    if (is_stored_release(a, place, env_get(env, "npm_package_version")))
        return true;
    return was_fetched_by_npm(a, place, resolved);
}

static const char *
name_to_tell(const struct script_place *place, strv env)
{
    const char *own = env_get(env, "npm_package_name");
    if (npm_ecosystem.name_valid(own))
        return own;
    return place->name;
}

struct npm_script
script_place_identify(struct arena *a, const struct script_place *place, strv env)
{
    const char *version = env_get(env, "npm_package_version");
    return (struct npm_script){ .name = name_to_tell(place, env),
                                .version = npm_ecosystem.version_valid(version) ? version : NULL,
                                .now = gate_clock_now(),
                                .genuine = is_genuine(a, place, env) };
}

/* PATH is under a node_modules, which may itself be a link to another disk. */
static struct script_place
place_at(struct arena *a, const char *path)
{
    const char *rest = strstr(path, MODULES) + strlen(MODULES);
    const char *tree = text_slice(a, path, (size_t)(rest - path) - 1);
    tree = text_or(file_real(a, tree), tree);
    return (struct script_place){ tree, text_path(a, tree, rest), npm_installed_as(path) };
}

/* npm and yarn 1 prepare a repository in their caches, and pnpm in its store. */
static bool
is_clone(struct arena *a, const char *directory)
{
    const char *parent = text_dirname(a, directory);
    if (text_ends(parent, "/.tmp"))
        return text_ends(directory, ".prepare");
    if (text_starts(text_basename(directory), "git-clone"))
        return text_ends(parent, "/_cacache/tmp");
    if (!text_eq(text_basename(parent), "tmp"))
        return false;
    return text_among(text_basename(text_dirname(a, parent)), "v3 v10 v11");
}

bool
script_place_find(struct arena *a, strv env, struct script_place *place)
{
    const char *current = file_real(a, ".");
    const char *project = env_get(env, "npm_config_local_prefix");
    const char *manifest = env_get(env, "npm_package_json");
    const char *named = text_or(current, "/" MODULES "?");
    if (manifest && npm_installed_as(text_dirname(a, manifest)))
        named = text_dirname(a, manifest);

    if (is_clone(a, named)) {
        *place = (struct script_place){ .tree = named, .directory = named, .is_clone = true };
        return true;
    }
    if (npm_installed_as(named)) {
        *place = place_at(a, named);
        return !text_eq(place->directory, file_real(a, project));
    }

    /* npm takes what is in a node_modules that is a link for linked packages, and names their targets. */
    const char *tree = file_real(a, env_get(env, SCRIPTS_TREE));
    if (!tree && project)
        tree = file_real(a, text_path(a, project, "node_modules"));
    if (!tree || !text_path_within(named, tree) || text_eq(named, tree))
        return false;
    *place = (struct script_place){ tree, named, named + strlen(tree) + 1 };
    return true;
}

bool
script_place_is_current(struct arena *a, const struct script_place *place)
{
    return text_eq(file_real(a, "."), place->directory);
}
