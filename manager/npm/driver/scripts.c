#include "manager/npm/driver/scripts.h"

#include "lib/base/json_read.h"
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/policy/release.h"
#include "lib/state/layout.h"
#include "lib/state/rules.h"
#include "manager/npm/grammar/lockfile.h"
#include "registry/npm/names.h"

#include <fcntl.h>
#include <unistd.h>

#define MODULES "/node_modules/"

/* The name that the folder's place gives it; NULL for one that is no installed dependency. */
static const char *
installed_as(const char *folder)
{
    const char *name = NULL;
    for (const char *p = folder; (p = strstr(p, MODULES)); p++)
        name = p + strlen(MODULES);
    return name;
}

/* A package that bundles or shrinkwraps its dependencies can put anything under any name. */
static bool
is_enclosed(struct arena *a, const char *folder)
{
    for (const char *name; (name = installed_as(folder));) {
        folder = text_slice(a, folder, (size_t)(name - folder) - strlen(MODULES));
        const struct json *manifest = installed_as(folder) ? file_json(a, text_path(a, folder, "package.json")) : NULL;
        const struct json *bundle =
            json_get(manifest, json_get(manifest, "bundleDependencies") ? "bundleDependencies" : "bundledDependencies");
        if (json_first(bundle) || json_is(bundle, JSON_TRUE) ||
            (manifest && file_exists(text_path(a, folder, "npm-shrinkwrap.json"))))
            return true;
    }
    return false;
}

/* A package's own package.json may claim any name, so the name must also be that of its folder and of its tarball. */
static bool
is_genuine(struct arena *a, const char *folder, const char *name, strv env)
{
    const char *resolved = url_decode(a, text_or(env_get(env, "npm_package_resolved"), "")),
               *named = strstr(resolved, text_format(a, "/%s/-/", name));
    bool from_registry = text_among(resolved, "http:* https:*") && named &&
                         *text_basename(text_slice(a, resolved, (size_t)(named - resolved))) != '@';
    return text_eq(env_get(env, "npm_package_name"), name) && !text_among(name, env_get(env, SCRIPTS_ALIASES)) &&
           (from_registry || !*resolved || text_among(resolved, "null undefined")) && !is_enclosed(a, folder);
}

/* npm hides what a dependency's script prints. Past the wrappers, the index says it in a notice. */
static void
tell(struct arena *a, const char *name, strv env)
{
    const char *file = env_get(env, SCRIPTS_SKIPPED);
    AUTO_CLOSE int fd = file ? open(file, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (fd < 0 || !fd_puts(fd, text_format(a, "%s\n", text_printable(a, name))))
        say("%s", release_skipped_scripts(a, STRV(a, name)));
}

static bool
may_run(struct arena *a, strv env)
{
    const char *folder = file_real(a, "."), *name = folder ? installed_as(folder) : "?",
               *manager = text_or(env_get(env, "npm_execpath"), "");
    if (!name ||
        !text_among(env_get(env, "npm_lifecycle_event"),
                    "preinstall install postinstall prepare preprepare postprepare") ||
        text_eq(folder, file_real(a, env_get(env, "npm_config_local_prefix"))) ||
        text_among(text_basename(manager), "yarn* pnpm* bun*"))
        return true;
    struct rules rules;
    rules_load_policy(a, &rules);
    struct user user = user_behind_sudo(a);
    if (user_is_listed(&user, rules.policy.exempt) && !env_get(env, SCRIPTS_SKIPPED))
        return true;
    if (folder &&
        patterns_match(&policy_section(&rules.policy, &npm_ecosystem)->scripts, name,
                       env_get(env, "npm_package_version"), false) &&
        is_genuine(a, folder, name, env))
        return true;
    const char *own = env_get(env, "npm_package_name");
    tell(a, own && !text_eq(own, name) && npm_ecosystem.name_valid(own) ? own : name, env);
    return false;
}

/* npx has put what it installed first on PATH. A mark there says that this state of it has been seen to. */
static void
run_deferred(struct arena *a, strv env)
{
    strv path = text_split(a, env_get(env, "PATH"), ":"), listed = { 0 }, aliases = { 0 };
    const char *folder = NULL;
    EACH (each, path)
        if (!folder && strstr(*each, "/_npx/") && text_ends(*each, MODULES ".bin"))
            folder = text_dirname(a, text_dirname(a, *each));
    const char *text = folder ? file_text(a, text_path(a, folder, "package-lock.json")) : NULL;
    if (!text || !strstr(text, "hasInstallScript"))
        return;
    struct rules rules;
    struct step locked = { 0 };
    struct error error;
    rules_load_policy(a, &rules);
    const char *mark =
        text_format(a, "%s/.pkgwicket-%s-%llx", folder, rules.policy.hash, (unsigned long long)table_hash(text));
    const struct json *lock = file_exists(mark) ? NULL : json_parse(a, text);
    lockfile_npm(a, lock, NULL, &locked);
    EACH (package, locked.packages)
        if (package->alias)
            PUSH(a, aliases, package->alias);
    JSON_EACH (entry, json_get(lock, "packages")) {
        const char *name =
            json_get_bool(entry, "hasInstallScript") ? installed_as(text_format(a, "/%s", entry->key)) : NULL;
        if (name && patterns_match(&policy_section(&rules.policy, &npm_ecosystem)->scripts, name,
                                   json_get_text(entry, "version"), false))
            PUSH(a, listed, name);
        else if (name && file_exists(text_path(a, folder, entry->key)))
            tell(a, name, env);
    }
    strv argv = STRV(a, text_or(env_get(env, "npm_node_execpath"), "node"),
                     text_or(env_get(env, "npm_execpath"), "npm"), "rebuild", "--prefix", folder, "--");
    strv_extend(a, &argv, listed);
    env_set(a, &env, SCRIPTS_ALIASES, strv_join(a, aliases, " "));
    if (lock && !((!listed.n || spawn_quietly((struct spawn){ .argv = argv, .env = env }, 3600, &error)) &&
                  file_create(mark, "", &error)))
        say("%s.", error.text);
}

int
scripts_main(struct arena *a, strv args, strv env)
{
    if (env_get(env, SCRIPTS_DEFERRED) && text_eq(env_get(env, "npm_lifecycle_event"), "npx")) {
        env_set(a, &env, SCRIPTS_DEFERRED, NULL);
        env_set(a, &env, "npm_config_ignore_scripts", NULL);
        run_deferred(a, env);
    }
    if (!may_run(a, env))
        return 0;
    const char *wanted = env_get(env, SCRIPTS_SHELL),
               *shell = wanted ? program_find(a, wanted, text_or(env_get(env, "PATH"), SYSTEM_PATH)) : NULL;
    strv argv = STRV(a, text_or(shell, "/bin/sh"));
    strv_extend(a, &argv, args);
    return spawn_exec(argv, env);
}
