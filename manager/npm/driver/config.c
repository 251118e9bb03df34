#include "manager/npm/driver/config.h"

#include "lib/base/ini.h"
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "registry/npm/names.h"
#include "runner/job/manager.h"

static const char *
variable(struct job *job, const char *key)
{
    const char *value = NULL;
    EACH (entry, job->env)
        if (text_eq(text_lower(job->arena, env_name(job->arena, *entry)),
                    text_format(job->arena, "npm_config_%s", key)))
            value = strchr(*entry, '=') + 1;
    return text_or(words_value(&job->step->words, key), value);
}

strv
npm_config_roots(struct job *job)
{
    struct arena *a = job->arena;
    const struct words *words = &job->step->words;
    const char *start = text_or(file_real(a, "."), "/"), *root = words_value(words, "prefix");
    if (words_flag(words, "global") || text_eq(words_value(words, "location"), "global"))
        return (strv){ 0 };
    if (root)
        return STRV(a, root);
    const char *manifest = file_nearest(a, start, "package.json"), *modules = file_nearest(a, start, "node_modules");
    root = text_dirname(a, text_or(manifest, text_path(a, start, "package.json")));
    if (modules && (!manifest || strlen(text_dirname(a, modules)) > strlen(root)))
        root = text_dirname(a, modules);
    strv roots = STRV(a, root);
    while (root[1] && (manifest = file_nearest(a, text_dirname(a, root), "package.json"))) {
        root = text_dirname(a, manifest);
        if (json_get(file_json(a, manifest), "workspaces"))
            PUSH(a, roots, root);
    }
    return roots;
}

static void
offer(struct arena *a, npm_settings *all, const char *key, const char *value, const char *where)
{
    if (value && *value &&
        (text_among(key, "registry script-shell noproxy") || (*key == '@' && text_ends(key, ":registry"))) &&
        !npm_config_get(*all, key))
        PUSH(a, *all, (struct npm_setting){ key, value, where });
}

static const char *
expanded(struct job *job, const char *value)
{
    for (size_t i = 0; i < job->env.n && strstr(value, "${"); i++) {
        const char *name = env_name(job->arena, job->env.v[i]);
        value = text_replace(job->arena, value, text_format(job->arena, "${%s}", name),
                             text_or(env_get(job->env, name), ""));
    }
    return value;
}

static strv
npmrc_files(struct job *job)
{
    struct arena *a = job->arena;
    strv roots = npm_config_roots(job), files = { 0 }, program = manager_argv(job);
    EACH (root, roots)
        PUSH(a, files, text_path(a, *root, ".npmrc"));
    PUSH(a, files,
         text_or(variable(job, "userconfig"),
                 text_path(a, text_or(env_get(job->env, "HOME"), job->request->caller.home), ".npmrc")));
    /* npm's prefix is that of its node, unless a setting moves it, as Debian's does in the file beside npm itself. */
    const char *node = file_real(a, program_find(a, "node", text_or(env_get(job->env, "PATH"), "")));
    const char *npm = text_or(program.n ? file_real(a, program.v[0]) : NULL, "/");
    ini_entries builtin = ini_parse(a, file_text(a, text_path(a, text_dirname(a, text_dirname(a, npm)), "npmrc")));
    const char *prefix =
        text_or(variable(job, "prefix"), ini_get(ini_parse(a, file_text(a, files.v[files.n - 1])), "", "prefix"));
    prefix =
        text_or(prefix, text_or(ini_get(builtin, "", "prefix"), text_dirname(a, text_dirname(a, text_or(node, "/")))));
    PUSH(a, files,
         text_or(variable(job, "globalconfig"),
                 text_or(ini_get(builtin, "", "globalconfig"), text_path(a, prefix, "etc/npmrc"))));
    return files;
}

npm_settings
npm_config_read(struct job *job)
{
    struct arena *a = job->arena;
    npm_settings all = { 0 };
    for (size_t i = job->step->words.options.n; i-- > 0;)
        offer(a, &all, job->step->words.options.v[i].option.name, job->step->words.options.v[i].value, NULL);
    EACH (entry, job->env) {
        const char *name = env_name(a, *entry), *key = text_after(text_lower(a, name), "npm_config_");
        if (key && strchr(*entry, '='))
            offer(a, &all, *key == '@' ? key : text_replace(a, key, "_", "-"), strchr(*entry, '=') + 1, name);
    }
    strv files = npmrc_files(job);
    EACH (file, files) {
        ini_entries entries = ini_parse(a, file_text(a, *file));
        for (size_t i = entries.n; i-- > 0;)
            offer(a, &all, entries.v[i].key, expanded(job, entries.v[i].value), *file);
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

void
npm_config_send_upstream(struct job *job)
{
    static const char verbs[] = "publish unpublish view info show v audit outdated login adduser add-user logout "
                                "whoami search s se find ping access "
                                "deprecate undeprecate dist-tag dist-tags owner author org team token profile star "
                                "stars unstar docs bugs repo home doctor trust stage diff";
    const struct words *words = &job->step->words;
    if (job->step->action == ACTION_OTHER && !(words->operands.n && text_among(words->operands.v[0], verbs)))
        return;
    npm_settings settings = npm_config_read(job);
    EACH (setting, settings) {
        const char *scope = text_slice(job->arena, setting->key, strcspn(setting->key, ":"));
        const struct registry *registry =
            policy_registry_for(job->policy, &npm_ecosystem, text_format(job->arena, "%s/", scope));
        if (!registry || !url_is_gate(setting->value))
            continue;
        env_set(job->arena, &job->env, "NPM_CONFIG_REGISTRY",
                *scope == '@' ? env_get(job->env, "NPM_CONFIG_REGISTRY") : NULL);
        env_set(job->arena, &job->env, text_format(job->arena, "npm_config_%s", setting->key), registry->url);
    }
}
