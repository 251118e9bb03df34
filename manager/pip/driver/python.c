#include "manager/pip/driver/python.h"

#include "lib/base/url.h"
#include "manager/pip/grammar/grammar.h"
#include "manager/pip/grammar/lockfile.h"
#include "manager/pip/grammar/requirements.h"
#include "runner/job/caller.h"
#include "runner/job/foreign.h"
#include "runner/job/registry.h"

static bool
read_for_caller(void *job, const char *path, struct buf *bytes, struct error *error)
{
    return caller_read(job, path, REQUIREMENTS_MAX_BYTES, bytes, error);
}

static struct verdict
read_pylock(struct job *job, const char *path)
{
    struct arena *a = job->arena;
    struct error error;
    const struct json *lock = caller_toml(job, path, &error);
    if (!lock)
        return verdict_stop(a, REASON_BAD_OPTION, "Check the file.", "%s.",
                            *error.text ? error.text : text_format(a, "%s does not exist", path));
    return lockfile_pylock(a, lock, text_dirname(a, path), job->step);
}

static void
read_manifest(struct job *job, const char *path)
{
    struct error ignored; /* the manager will say what is wrong with it */
    manifest_pyproject(job->arena, caller_toml(job, path, &ignored), job->step->frontend != &pip_frontend, job->step);
}

bool
python_read_files(struct job *job)
{
    struct arena *a = job->arena;
    struct step *step = job->step;
    struct requirements all = { .read = read_for_caller,
                                .context = job,
                                .env = step->elevated ? (strv){ 0 } : job->env };
    strv files = strv_from(a, step->files, 0);
    size_t requirement_files = files.n;
    strv_extend(a, &files, step->constraints);
    for (size_t i = 0; i < files.n && !job->stops.n; i++) {
        const char *name = text_basename(files.v[i]);
        if (text_starts(name, "pylock.") && text_ends(name, ".toml"))
            job_add(job, read_pylock(job, files.v[i]));
        else if (step->frontend != &pip_frontend && text_eq(name, "pyproject.toml"))
            read_manifest(job, files.v[i]);
        else if (step->frontend == &pip_frontend || !(text_ends(name, ".py") || text_ends(name, ".cfg")))
            job_add(job, requirements_read(a, &all, step, files.v[i], i >= requirement_files));
    }
    for (size_t i = 0, n = step->packages.n; i < n && !step->elevated && !words_flag(&step->words, "no-deps"); i++)
        if (step->packages.v[i].origin == ORIGIN_FOLDER)
            read_manifest(job, text_path(a, step->packages.v[i].source, "pyproject.toml"));
    return !job->stops.n;
}

void
python_add_indexes(struct job *job, const char *urls, enum option_class class, const char *where)
{
    strv all = text_split(job->arena, urls, TEXT_SPACE);
    EACH (url, all) {
        const char *named = strcspn(*url, "=") < strcspn(*url, ":/") ? strchr(*url, '=') + 1 : *url; /* uv's name=url */
        PUSH(job->arena, job->step->indexes, (struct index_use){ .url = named, .class = class, .where = where });
    }
}

bool
python_judge(struct job *job)
{
    struct step *step = job->step;
    if (!job_add(job, step_refusal(job->arena, step, job->policy)))
        return false;
    registry_judge_indexes(job);
    foreign_judge(job);
    /* A page or folder of files may have what the registry lacks, so only the index can tell what is needed of it. */
    EACH (index, step->indexes)
        step->no_index |= index->class == OPTION_LINKS && !step->elevated;
    packagev packages = { 0 };
    EACH (package, step->packages)
        if (package->locked || !step->no_index)
            PUSH(job->arena, packages, *package);
    return !job->stops.n && registry_judge(job, packages, (struct asking){ 0 });
}

static strv
without_quiet(struct arena *a, strv words)
{
    strv louder = { 0 };
    EACH (word, words)
        if (!text_among(*word, "--quiet -q -qq -qqq"))
            PUSH(a, louder, *word);
    return louder;
}

void
python_explain_conflict(struct job *job, const struct json *report, const struct launch *failed,
                        int (*rerun)(void *context, struct launch *launch), void *context)
{
    if (job->stops.n || !json_first(json_get(report, "hidden")))
        return;
    if (!strstr(buf_text(&failed->output), "ResolutionImpossible"))
        return;
    struct launch again = { .args = without_quiet(job->arena, failed->args),
                            .argv = without_quiet(job->arena, failed->argv),
                            .env = failed->env,
                            .hushed = true,
                            .unlogged = true };
    if (rerun(context, &again) != 0)
        registry_judge_output(job, buf_text(&again.output), " depends on ", false);
}
