#include "manager/npm/driver/config.h"

#include "lib/base/ini.h"
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "registry/npm/names.h"
#include "runner/job/manager.h"

/* The verbs that install nothing, but talk to the registry. */
static const char registry_verbs[] =
    "publish unpublish view info show v audit outdated login adduser add-user logout whoami search s se find ping "
    "access deprecate undeprecate dist-tag dist-tags owner author org team token profile star stars unstar docs bugs "
    "repo home doctor trust stage diff";

const char *
npm_scope_of(struct arena *a, const char *name)
{
    if (!text_starts(name, "@"))
        return NULL;
    return text_slice(a, name, strcspn(name, ":/"));
}

/* From the command line, or else from a variable in any letter case. */
static const char *
given_value(const struct job *job, const char *key)
{
    struct arena *a = job->arena;
    const char *variable = text_format(a, "npm_config_%s", key);
    const char *value = NULL;
    EACH (entry, job->env)
        if (text_eq(text_lower(a, env_name(a, *entry)), variable))
            value = text_after(strchr(*entry, '='), "=");
    return text_or(words_value(&job->step->words, key), value);
}

/* The nearest directory that has a package.json or a node_modules; or the current one. */
static const char *
project_root(struct arena *a)
{
    const char *here = text_or(file_real(a, "."), "/");
    const char *manifest = file_nearest(a, here, "package.json");
    const char *modules = file_nearest(a, here, "node_modules");
    if (!manifest)
        return modules ? text_dirname(a, modules) : here;

    const char *root = text_dirname(a, manifest);
    if (modules && strlen(text_dirname(a, modules)) > strlen(root))
        return text_dirname(a, modules);
    return root;
}

strv
npm_config_roots(const struct job *job)
{
    struct arena *a = job->arena;
    const struct words *words = &job->step->words;
    if (words_flag(words, "global") || text_eq(words_value(words, "location"), "global"))
        return (strv){ 0 };
    if (words_value(words, "prefix"))
        return STRV(a, words_value(words, "prefix"));

    const char *directory = project_root(a);
    strv roots = STRV(a, directory);
    while (!text_eq(directory, "/")) {
        const char *manifest = file_nearest(a, text_dirname(a, directory), "package.json");
        if (!manifest)
            break;
        directory = text_dirname(a, manifest);
        if (json_get(file_json(a, manifest), "workspaces"))
            PUSH(a, roots, directory);
    }
    return roots;
}

static ini_entries
read_npmrc(struct arena *a, const char *path)
{
    return ini_parse(a, file_text(a, path));
}

/* The directory above that of PROGRAM, once its links have been followed. */
static const char *
prefix_of(struct arena *a, const char *program)
{
    return text_dirname(a, text_dirname(a, text_or(file_real(a, program), "/")));
}

/* npm's prefix is that of its node, unless a setting moves it, as Debian's does in the file beside npm itself. */
static const char *
global_npmrc(struct job *job, const char *user_npmrc)
{
    struct arena *a = job->arena;
    strv npm = manager_argv(job);
    ini_entries builtin = read_npmrc(a, text_path(a, prefix_of(a, npm.n > 0 ? npm.v[0] : NULL), "npmrc"));
    const char *named = text_or(given_value(job, "globalconfig"), ini_get(builtin, "", "globalconfig"));
    if (named)
        return named;

    const char *prefix = given_value(job, "prefix");
    if (!prefix)
        prefix = ini_get(read_npmrc(a, user_npmrc), "", "prefix");
    if (!prefix)
        prefix = ini_get(builtin, "", "prefix");
    if (!prefix)
        prefix = prefix_of(a, program_find(a, "node", text_or(env_get(job->env, "PATH"), "")));
    return text_path(a, prefix, "etc/npmrc");
}

/* The one that wins comes first. */
static strv
npmrc_files(struct job *job)
{
    struct arena *a = job->arena;
    strv files = { 0 };
    strv roots = npm_config_roots(job);
    EACH (root, roots)
        PUSH(a, files, text_path(a, *root, ".npmrc"));

    const char *home = text_or(env_get(job->env, "HOME"), job->request->caller.home);
    const char *user_npmrc = text_or(given_value(job, "userconfig"), text_path(a, home, ".npmrc"));
    PUSH(a, files, user_npmrc);
    PUSH(a, files, global_npmrc(job, user_npmrc));
    return files;
}

static bool
matters(const char *key)
{
    if (*key == '@')
        return text_ends(key, ":registry");
    return text_among(key, "registry script-shell noproxy");
}

/* The first value that is offered for a key wins. */
static void
offer(struct arena *a, npm_settings *all, struct npm_setting setting)
{
    if (setting.value && *setting.value && matters(setting.key) && !npm_config_get(*all, setting.key))
        PUSH(a, *all, setting);
}

static void
offer_variables(const struct job *job, npm_settings *all)
{
    struct arena *a = job->arena;
    EACH (entry, job->env) {
        const char *name = env_name(a, *entry);
        const char *key = text_after(text_lower(a, name), "npm_config_");
        if (!key)
            continue;
        if (*key != '@')
            key = text_replace(a, key, "_", "-");
        offer(a, all, (struct npm_setting){ key, text_after(strchr(*entry, '='), "="), name });
    }
}

static const char *
with_variables_expanded(const struct job *job, const char *value)
{
    struct arena *a = job->arena;
    EACH (entry, job->env) {
        if (!strstr(value, "${"))
            break;
        const char *name = env_name(a, *entry);
        value = text_replace(a, value, text_format(a, "${%s}", name), text_or(env_get(job->env, name), ""));
    }
    return value;
}

npm_settings
npm_config_read(struct job *job)
{
    struct arena *a = job->arena;
    npm_settings all = { 0 };
    const givenv options = job->step->words.options;
    for (size_t i = options.n; i-- > 0;)
        offer(a, &all, (struct npm_setting){ options.v[i].option.name, options.v[i].value, NULL });
    offer_variables(job, &all);

    strv files = npmrc_files(job);
    EACH (file, files) {
        ini_entries entries = read_npmrc(a, *file);
        for (size_t i = entries.n; i-- > 0;)
            offer(a, &all,
                  (struct npm_setting){ entries.v[i].key, with_variables_expanded(job, entries.v[i].value), *file });
    }
    return all;
}

const char *
npm_config_get(npm_settings settings, const char *key)
{
    EACH (setting, settings)
        if (text_eq(setting->key, key))
            return setting->value;
    return NULL;
}

static bool
talks_to_registry(const struct step *step)
{
    if (step->action != ACTION_OTHER)
        return true;
    return step->words.operands.n > 0 && text_among(step->words.operands.v[0], registry_verbs);
}

void
npm_config_send_upstream(struct job *job)
{
    struct arena *a = job->arena;
    if (!talks_to_registry(job->step))
        return;

    npm_settings settings = npm_config_read(job);
    EACH (setting, settings) {
        const char *scope = npm_scope_of(a, setting->key);
        const struct registry *registry =
            policy_registry_for(job->policy, &npm_ecosystem, text_format(a, "%s/", text_or(scope, "")));
        if (!registry || !url_is_gate(setting->value))
            continue;
        if (!scope)
            env_set(a, &job->env, "NPM_CONFIG_REGISTRY", NULL);
        env_set(a, &job->env, text_format(a, "npm_config_%s", setting->key), registry->url);
    }
}
