#include "manager/pip/driver/locate.h"

#include "lib/os/file.h"
#include "manager/pip/driver/config.h"
#include "manager/pip/driver/interpreter.h"
#include "registry/pypi/site.h"
#include "runner/job/manager.h"
#include "runner/job/survey.h"

static const char *
absolute(struct arena *a, const char *path)
{
    return text_path(a, text_or(file_real(a, "."), "/"), path);
}

/* With pip's --root, everything lands under ROOT. */
static void
watch_under(struct job *job, const char *root, const char *python)
{
    strv patterns = interpreter_site_patterns(job, absolute(job->arena, python));
    EACH (pattern, patterns)
        survey_watch(job, root, *pattern + strlen("/"));
}

void
python_watch(struct job *job, const char *python)
{
    if (python)
        watch_under(job, "/", python);
}

/* Debian's Python adds "local" to any prefix. */
void
python_watch_prefix(struct job *job, const char *prefix)
{
    survey_watch(job, prefix, PYPI_SITES);
    survey_watch(job, prefix, "local/" PYPI_SITES);
}

/* A shim may run the active environment's pip, the next one on PATH, or one that it names. */
static void
watch_behind_shim(struct job *job, const char *shim)
{
    struct arena *a = job->arena;
    python_watch_prefix(job, env_get(job->env, "VIRTUAL_ENV"));
    python_watch_prefix(job, env_get(job->env, "CONDA_PREFIX"));

    strv directories = text_split(a, env_get(job->env, "PATH"), ":");
    EACH (directory, directories)
        if (file_exists(text_path(a, *directory, "pip")))
            python_watch(job, text_path(a, *directory, "python3"));

    const char *script = text_after(file_text(a, shim), "#!");
    strv words = text_split(a, script, TEXT_SPACE "\"'=");
    EACH (word, words)
        if (text_starts(*word, "/") && text_among(text_basename(*word), "pip* python*"))
            python_watch(job, *word);
}

static const char *
configured_path(struct job *job, const char *key, const char *variable)
{
    const char *path = pip_config_get(job, key, variable);
    if (!path || !*path)
        return NULL;
    /* pip takes a '~' in the others literally. */
    if (text_eq(key, "target") && text_starts(path, "~/"))
        return text_path(job->arena, text_or(env_get(job->env, "HOME"), "/"), path + strlen("~/"));
    return path;
}

static const char *
first_project(const struct job *job)
{
    EACH (package, job->step->packages)
        if (package->origin == ORIGIN_DIRECTORY)
            return file_real(job->arena, package->source);
    return NULL;
}

void
pip_locate(struct job *job)
{
    struct arena *a = job->arena;
    if (!text_among(job->step->verb, "install uninstall"))
        return;

    const char *python = interpreter_program(job);
    const char *program = text_or(python, manager_argv(job).v[0]);
    if (python)
        job->record.target.interpreter = absolute(a, python);
    job->record.target.project = first_project(job);
    if (pip_config_get(job, "no-binary", "PIP_NO_BINARY"))
        survey_distrust_digests(job);

    const char *root = configured_path(job, "root", "PIP_ROOT");
    const char *prefix = configured_path(job, "prefix", "PIP_PREFIX");
    survey_watch(job, configured_path(job, "target", "PIP_TARGET"), NULL);
    if (prefix)
        python_watch_prefix(job, text_format(a, "%s%s", text_or(root, ""), absolute(a, prefix)));
    if (root)
        watch_under(job, root, program);

    /* Whatever it installs into, it removes the old version from its own. */
    python_watch(job, program);
    if (!python)
        watch_behind_shim(job, program);
}

bool
pip_removes(const struct step *step)
{
    return text_eq(step->verb, "uninstall") && !words_flag(&step->words, "help");
}
