#include "manager/npm/driver/scripts.h"

#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/policy/release.h"
#include "lib/state/layout.h"
#include "lib/state/rules.h"
#include "registry/npm/names.h"

#include <fcntl.h>

#define MODULES "/node_modules/"
#define INSTALL_EVENTS "preinstall install postinstall prepare preprepare postprepare"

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

/* RESOLVED is the URL of the package's tarball, where the manager tells that. */
static bool
may_be_tarball_of(struct arena *a, const char *resolved, const char *name)
{
    if (!*resolved || text_among(resolved, "null undefined"))
        return true;
    const char *named = strstr(resolved, text_format(a, "/%s/-/", name));
    if (!named || !text_among(resolved, "http:* https:*"))
        return false;
    const char *before = text_basename(text_slice(a, resolved, (size_t)(named - resolved)));
    return *before != '@'; /* that would be a scope's package of the same name */
}

/* A package's own package.json may claim any name, so the name must also be that of its directory and its tarball. */
static bool
is_genuine(struct arena *a, const char *directory, const char *name, strv env)
{
    if (!text_eq(env_get(env, "npm_package_name"), name) || text_among(name, env_get(env, SCRIPTS_ALIASES)))
        return false;
    if (!may_be_tarball_of(a, url_decode(a, text_or(env_get(env, "npm_package_resolved"), "")), name))
        return false;
    return !is_enclosed(a, directory);
}

bool
npm_script_is_listed(const struct policy *policy, const char *name, const char *version)
{
    return patterns_match(&policy_section(policy, &npm_ecosystem)->scripts, name, version, false);
}

/* npm hides what a dependency's script prints. Past the wrappers, the index says it in a notice. */
void
npm_script_tell_skipped(struct arena *a, const char *name, strv env)
{
    const char *file = env_get(env, SCRIPTS_SKIPPED);
    AUTO_CLOSE int fd = file ? open(file, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (fd < 0 || !fd_puts(fd, text_format(a, "%s\n", text_printable(a, name))))
        say("%s", release_skipped_scripts(a, STRV(a, name)));
}

/* Which manager has started the shell does not matter: pnpm takes it from npm's configuration too. */
static bool
is_dependencys_install_script(struct arena *a, const char *directory, strv env)
{
    if (!text_among(env_get(env, "npm_lifecycle_event"), INSTALL_EVENTS))
        return false;
    if (!directory)
        return true;
    return npm_installed_as(directory) && !text_eq(directory, file_real(a, env_get(env, "npm_config_local_prefix")));
}

static bool
policy_allows(struct arena *a, const char *directory, strv env)
{
    struct rules rules;
    rules_load_policy(a, &rules);
    struct user user = user_behind_sudo(a);
    bool is_gated = env_get(env, SCRIPTS_SKIPPED) != NULL;
    if (!is_gated && user_is_listed(&user, rules.policy.exempt))
        return true;
    if (!directory)
        return false;

    const char *name = npm_installed_as(directory);
    if (!npm_script_is_listed(&rules.policy, name, env_get(env, "npm_package_version")))
        return false;
    return is_genuine(a, directory, name, env);
}

static const char *
name_to_tell(const char *directory, strv env)
{
    const char *own = env_get(env, "npm_package_name");
    if (npm_ecosystem.name_valid(own))
        return own;
    return directory ? npm_installed_as(directory) : "?";
}

static const char *
real_shell(struct arena *a, strv env)
{
    const char *wanted = env_get(env, SCRIPTS_SHELL);
    if (!wanted)
        return "/bin/sh";
    return text_or(program_find(a, wanted, text_or(env_get(env, "PATH"), SYSTEM_PATH)), "/bin/sh");
}

int
npm_script_run(struct arena *a, strv args, strv env)
{
    const char *directory = file_real(a, ".");
    if (is_dependencys_install_script(a, directory, env) && !policy_allows(a, directory, env)) {
        npm_script_tell_skipped(a, name_to_tell(directory, env), env);
        return 0;
    }

    strv argv = STRV(a, real_shell(a, env));
    strv_extend(a, &argv, args);
    return spawn_exec(argv, env);
}
