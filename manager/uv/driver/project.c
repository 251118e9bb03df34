#include "manager/uv/driver/project.h"

#include "lib/os/file.h"
#include "manager/pip/driver/python.h"
#include "manager/pip/grammar/lockfile.h"
#include "manager/uv/driver/config.h"
#include "runner/job/caller.h"

bool
uv_flag(const struct job *job, const char *options, const char *variable)
{
    return words_flag(&job->step->words, options) || python_variable_is_true(job, variable);
}

static const char *
nearest(const struct job *job, const char *name)
{
    return file_nearest(job->arena, uv_start_directory(job), name);
}

const char *
uv_lock_path(const struct job *job, const struct uv_project *project)
{
    if (project->script)
        return text_format(job->arena, "%s.lock", project->script);
    return nearest(job, "uv.lock");
}

/* The script with dependencies of its own that the command works on, or NULL. */
static const char *
script_of(struct arena *a, const struct step *step)
{
    if (text_eq(step->verb, "run") && step->words.operands.n > 1) {
        const char *program = step->words.operands.v[1];
        if (text_ends(program, ".py") && strstr(text_or(file_text(a, program), ""), "# /// script"))
            return program;
    }
    return words_value(&step->words, "script");
}

static bool
run_uses_lock(const struct job *job, const struct uv_project *project)
{
    if (project->script)
        return file_exists(uv_lock_path(job, project));
    if (uv_flag(job, "no-project no-sync", "UV_NO_SYNC"))
        return false;
    const char *text = text_or(file_text(job->arena, project->manifest), "");
    return strstr(text, "[project") || strstr(text, "[tool.uv.workspace") || strstr(text, "[dependency-groups");
}

struct uv_project *
uv_project_find(const struct job *job)
{
    if (!text_among(job->step->verb, "add remove sync lock export tree run"))
        return NULL;

    struct uv_project *project = NEW(job->arena, struct uv_project);
    project->script = script_of(job->arena, job->step);
    project->manifest = text_or(project->script, nearest(job, "pyproject.toml"));
    if (!project->manifest)
        return NULL;
    if (text_eq(job->step->verb, "run") && !run_uses_lock(job, project))
        return NULL;
    return project;
}

void
uv_project_read_manifest(struct job *job, const struct uv_project *project, struct step *draft)
{
    if (project->script || text_eq(draft->verb, "remove"))
        return;

    /* Parsing TOML takes a process, which a manifest without any source is not worth. */
    const char *text = text_or(file_text(job->arena, project->manifest), "");
    if (!strstr(text, "git") && !strstr(text, "url") && !strchr(text, '@'))
        return;
    struct error ignored; /* uv will say what is wrong with it */
    manifest_pyproject(job->arena, caller_toml(job, project->manifest, &ignored), true, draft);
}
