#include "manager/npm/driver/deferred.h"

#include "lib/base/json_read.h"
#include "lib/base/table.h"
#include "lib/os/file.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/state/rules.h"
#include "manager/npm/driver/scripts.h"
#include "manager/npm/grammar/lockfile.h"

enum { REBUILD_SECONDS = 3600 };

/* npx has put what it installed first on PATH. */
static const char *
install_directory(struct arena *a, strv env)
{
    strv path = text_split(a, env_get(env, "PATH"), ":");
    EACH (each, path)
        if (strstr(*each, "/_npx/") && text_ends(*each, "/node_modules/.bin"))
            return text_dirname(a, text_dirname(a, *each));
    return NULL;
}

/* Tells of the others that they are skipped. */
static strv
listed_packages(struct arena *a, const struct policy *policy, const char *directory, const struct json *lock, strv env)
{
    strv listed = { 0 };
    JSON_EACH (entry, json_get(lock, "packages")) {
        if (!json_get_bool(entry, "hasInstallScript"))
            continue;
        const char *name = npm_installed_as(text_format(a, "/%s", entry->key));
        if (!name)
            continue;
        if (npm_script_is_listed(policy, name, json_get_text(entry, "version")))
            PUSH(a, listed, name);
        else if (file_exists(text_path(a, directory, entry->key)))
            npm_script_tell_skipped(a, name, env);
    }
    return listed;
}

static const char *
aliases_in(struct arena *a, const struct json *lock)
{
    struct step locked = { 0 };
    lockfile_npm(a, lock, NULL, &locked);
    strv aliases = { 0 };
    EACH (package, locked.packages)
        if (package->alias)
            PUSH(a, aliases, package->alias);
    return strv_join(a, aliases, " ");
}

/* Each script comes back through the script shell, which checks that its package is genuine. */
static bool
rebuild(struct arena *a, const char *directory, const struct json *lock, strv names, strv env, struct error *error)
{
    struct spawn npm = { .argv =
                             STRV(a, text_or(env_get(env, "npm_node_execpath"), "node"),
                                  text_or(env_get(env, "npm_execpath"), "npm"), "rebuild", "--prefix", directory, "--"),
                         .env = strv_from(a, env, 0) };
    strv_extend(a, &npm.argv, names);
    env_set(a, &npm.env, SCRIPTS_ALIASES, aliases_in(a, lock));
    return spawn_quietly(npm, REBUILD_SECONDS, error);
}

static bool
run_in(struct arena *a, const char *directory, strv env, struct error *error)
{
    const char *text = file_text(a, text_path(a, directory, "package-lock.json"));
    if (!text || !strstr(text, "hasInstallScript"))
        return true;

    /* The mark says that this state of the directory has been seen to, under this policy. */
    struct rules rules;
    rules_load_policy(a, &rules);
    const char *mark =
        text_format(a, "%s/.pkgwicket-%s-%llx", directory, rules.policy.hash, (unsigned long long)table_hash(text));
    if (file_exists(mark))
        return true;
    const struct json *lock = json_parse(a, text);
    if (!lock)
        return true;

    strv names = listed_packages(a, &rules.policy, directory, lock, env);
    if (names.n > 0 && !rebuild(a, directory, lock, names, env, error))
        return false;
    return file_create(mark, "", error);
}

void
npm_deferred_scripts_run(struct arena *a, strv *env)
{
    if (!env_get(*env, SCRIPTS_DEFERRED) || !text_eq(env_get(*env, "npm_lifecycle_event"), "npx"))
        return;
    env_set(a, env, SCRIPTS_DEFERRED, NULL);
    env_set(a, env, "npm_config_ignore_scripts", NULL);

    struct error error;
    const char *directory = install_directory(a, *env);
    if (directory && !run_in(a, directory, *env, &error))
        say("%s.", error.text);
}
