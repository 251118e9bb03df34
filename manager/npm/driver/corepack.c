#include "manager/npm/driver/corepack.h"

#include "lib/os/file.h"

/* The manager that has a program of this NAME, which may have a range after it; or NULL. */
static const char *
manager_of(struct arena *a, const char *word)
{
    static const struct {
        const char *programs, *manager;
    } rows[] = { { "yarn yarnpkg", "yarn" }, { "pnpm pnpx", "pnpm" }, { "npm npx", "npm" } };

    size_t length = strcspn(word, "@");
    for (size_t i = 0; i < COUNT(rows); i++)
        if (text_among(text_slice(a, word, length), rows[i].programs))
            return text_format(a, "%s%s", rows[i].manager, word + length);
    return NULL;
}

const char *
corepack_manager_in(struct arena *a, strv words)
{
    size_t at = 0;
    if (words.n > 1 && text_among(text_basename(words.v[0]), "node nodejs"))
        at++;
    const char *real = NULL;
    if (at < words.n)
        real = file_real(a, words.v[at]);
    if (!text_ends(real, ".js") || !text_ends(text_dirname(a, real), "/corepack/dist"))
        return NULL;

    const char *file = text_basename(real);
    if (!text_eq(file, "corepack.js"))
        return manager_of(a, text_slice(a, file, strcspn(file, ".")));
    if (at + 1 == words.n)
        return NULL;
    return manager_of(a, words.v[at + 1]);
}

static const char *
without_hash(struct arena *a, const char *text)
{
    if (!text)
        return NULL;
    return text_slice(a, text, strcspn(text, "+"));
}

static const char *
choice_in(struct arena *a, const struct json *manifest)
{
    const char *field = json_get_text(manifest, "packageManager");
    if (field)
        return field;
    const struct json *engine = json_get(json_get(manifest, "devEngines"), "packageManager");
    if (!json_get_text(engine, "name") || !json_get_text(engine, "version"))
        return NULL;
    return text_format(a, "%s@%s", json_get_text(engine, "name"), json_get_text(engine, "version"));
}

const char *
corepack_projects_choice(struct arena *a, strv env)
{
    if (text_eq(env_get(env, "COREPACK_ENABLE_PROJECT_SPEC"), "0"))
        return NULL;
    for (const char *at = text_or(file_real(a, "."), "/");; at = text_dirname(a, at)) {
        const char *choice = choice_in(a, file_json(a, text_path(a, at, "package.json")));
        if (choice || text_eq(at, "/"))
            return without_hash(a, choice);
    }
}

static const char *
home_of(struct arena *a, strv env)
{
    if (env_get(env, "COREPACK_HOME"))
        return env_get(env, "COREPACK_HOME");
    const char *usual = text_path(a, text_or(env_get(env, "HOME"), "/"), ".cache");
    return text_path(a, text_or(env_get(env, "XDG_CACHE_HOME"), usual), "node/corepack");
}

const char *
corepack_version(struct arena *a, const char *manager, strv env)
{
    if (strchr(manager, '@'))
        return without_hash(a, strchr(manager, '@') + 1);
    const char *projects = text_after(text_after(corepack_projects_choice(a, env), manager), "@");
    if (projects)
        return projects;
    return without_hash(a, json_get_text(file_json(a, text_path(a, home_of(a, env), "lastKnownGood.json")), manager));
}

const char *
corepack_cache(struct arena *a, strv env)
{
    return text_path(a, home_of(a, env), "v1");
}
