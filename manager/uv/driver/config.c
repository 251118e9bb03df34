#include "manager/uv/driver/config.h"

#include "lib/os/file.h"
#include "manager/pip/driver/python.h"
#include "manager/uv/grammar/lockfile.h"
#include "runner/job/caller.h"

static const struct {
    const char *name;
    enum option_class class;
} variables[] = {
    { "UV_INDEX_URL", OPTION_INDEX },  { "UV_DEFAULT_INDEX", OPTION_INDEX },
    { "UV_INDEX", OPTION_MORE_INDEX }, { "UV_EXTRA_INDEX_URL", OPTION_MORE_INDEX },
    { "UV_FIND_LINKS", OPTION_LINKS },
};

const char *
uv_start_directory(const struct job *job)
{
    const char *project = text_or(words_value(&job->step->words, "project"), env_get(job->env, "UV_PROJECT"));
    return text_or(file_real(job->arena, text_or(project, ".")), "/");
}

/* Parsing TOML takes a process, which most files are not worth. */
static bool
may_name_index(const char *text)
{
    if (!text || !strstr(text, "://"))
        return false;
    return strstr(text, "index") || strstr(text, "find-links");
}

static void
read_settings(struct job *job, struct step *draft, const char *path)
{
    if (!may_name_index(file_text(job->arena, path)))
        return;
    struct error ignored; /* uv will say what is wrong with it */
    const struct json *settings = caller_toml(job, path, &ignored);
    if (text_ends(path, "pyproject.toml"))
        settings = json_get(json_get(settings, "tool"), "uv");
    manifest_uv_settings(job->arena, settings, path, draft);
}

/* Upwards, as far as the first that names an index. */
static void
read_project_settings(struct job *job, struct step *draft)
{
    struct arena *a = job->arena;
    size_t known = draft->indexes.n;
    for (const char *directory = uv_start_directory(job);; directory = text_dirname(a, directory)) {
        const char *path = text_path(a, directory, "uv.toml");
        if (!file_exists(path))
            path = text_path(a, directory, "pyproject.toml");
        read_settings(job, draft, path);
        if (draft->indexes.n > known || text_eq(directory, "/"))
            return;
    }
}

/* The system's own file is left out: it is the operator's, and points at the gate. */
static void
read_files(struct job *job, struct step *draft)
{
    struct arena *a = job->arena;
    const char *named = text_or(words_value(&draft->words, "config-file"), env_get(job->env, "UV_CONFIG_FILE"));
    if (named) {
        read_settings(job, draft, named);
        return;
    }
    if (words_flag(&draft->words, "no-config") || env_get(job->env, "UV_NO_CONFIG"))
        return;

    const char *home = text_or(env_get(job->env, "HOME"), job->request->caller.home);
    const char *config = text_or(env_get(job->env, "XDG_CONFIG_HOME"), text_path(a, home, ".config"));
    read_settings(job, draft, text_path(a, config, "uv/uv.toml"));
    if (!text_starts(draft->verb, "tool"))
        read_project_settings(job, draft);
}

void
uv_config_read(struct job *job, struct step *draft)
{
    /* A later index wins, so the typed ones go last. */
    const struct step typed = *draft;
    memset(&draft->indexes, 0, sizeof(draft->indexes));
    read_files(job, draft);
    for (size_t i = 0; i < COUNT(variables); i++)
        python_add_indexes(job->arena, draft, env_get(job->env, variables[i].name), variables[i].class,
                           variables[i].name);
    EACH (index, typed.indexes)
        PUSH(job->arena, draft->indexes, *index);
}

void
uv_config_unset_indexes(struct job *job)
{
    for (size_t i = 0; i < COUNT(variables); i++)
        if (variables[i].class != OPTION_LINKS)
            env_set(job->arena, &job->env, variables[i].name, NULL);
}
