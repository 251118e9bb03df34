#include "runner/scripts.h"

#include "core/url.h"
#include "os/file.h"
#include "os/layout.h"
#include "os/program.h"
#include "os/rules.h"
#include "os/spawn.h"
#include "os/system.h"

#include <fcntl.h>
#include <unistd.h>

#define MODULES "/node_modules/"

const char *
scripts_skipped_note(struct arena *a, strv names)
{
    strv quoted = { 0 };
    EACH (name, names)
        PUSH(a, quoted, conf_quote(a, *name));
    return text_format(a,
                       "note: the install scripts of %s were not run. If one is needed, a person adds it to the "
                       "policy, as npm = { scripts = [ %s ]; }; then install again, or run `npm rebuild`.",
                       strv_join(a, names, ", "), strv_join(a, quoted, ", "));
}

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

/* npm hides what a dependency's script prints, so without a door's file the note goes to npm's own standard error. */
static void
tell(struct arena *a, const char *name, strv env)
{
    const char *file = env_get(env, SCRIPTS_SKIPPED);
    AUTO_CLOSE int fd = file ? open(file, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC) : -1;
    const char *line = fd >= 0 ? name : text_format(a, "pkgwicket: %s", scripts_skipped_note(a, STRV(a, name)));
    if (fd < 0)
        fd = open(text_format(a, "/proc/%d/fd/2", (int)getppid()),
                  O_WRONLY | O_APPEND | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    (void)!fd_puts(fd < 0 ? STDERR_FILENO : fd, text_format(a, "%s\n", text_printable(a, line)));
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
    if (folder && patterns_match(&rules.policy.of[ECO_NPM].scripts, name, env_get(env, "npm_package_version"), false) &&
        is_genuine(a, folder, name, env))
        return true;
    const char *own = env_get(env, "npm_package_name");
    tell(a, own && !text_eq(own, name) && ecosystems[ECO_NPM].name_valid(own) ? own : name, env);
    return false;
}

int
scripts_main(struct arena *a, strv args, strv env)
{
    if (!may_run(a, env))
        return 0;
    const char *wanted = env_get(env, SCRIPTS_SHELL),
               *shell = wanted ? program_find(a, wanted, text_or(env_get(env, "PATH"), SYSTEM_PATH)) : NULL;
    strv argv = STRV(a, text_or(shell, "/bin/sh"));
    strv_extend(a, &argv, args);
    return spawn_exec(argv, env);
}
