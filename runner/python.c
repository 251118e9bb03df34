#include "runner/python.h"

#include "core/lockfile.h"
#include "core/requirements.h"
#include "core/url.h"
#include "runner/caller.h"
#include "runner/foreign.h"
#include "runner/registry.h"

static bool
read_for_caller(void *job, const char *path, struct buf *bytes, struct error *error)
{
    return caller_read(job, path, REQUIREMENTS_MAX_BYTES, bytes, error);
}

/* Root is given a pylock as plain requirements with hashes, which every pip reads. */
static struct verdict
read_pylock(struct job *job, const char *path, strv *lines)
{
    struct arena *a = job->arena;
    struct error error;
    const struct json *lock = caller_toml(job, path, &error);
    size_t first = job->step->packages.n;
    if (!lock)
        return verdict_stop(a, REASON_BAD_OPTION, "Check the file.", "%s.",
                            *error.text ? error.text : text_format(a, "%s does not exist", path));
    struct verdict v = lockfile_pylock(a, lock, text_dirname(a, path), job->step);
    for (size_t i = first; i < job->step->packages.n && !verdict_stops(v); i++) {
        const struct package *package = &job->step->packages.v[i];
        struct buf line = { .arena = a };
        struct package again;
        v = pip_spec(a, package->typed, &again);
        if (!verdict_stops(v) && (strstr(package->typed, " -") || again.origin != package->origin) &&
            job->step->elevated)
            v = step_bad_name(a, ECO_PIP, package->typed, "the lockfile anew");
        buf_puts(&line, package->typed);
        EACH (hash, package->hashes)
            if (text_only(*hash, TEXT_HEX))
                buf_printf(&line, " --hash=sha256:%s", *hash);
        PUSH(a, *lines, buf_text(&line));
    }
    return v;
}

static void
read_manifest(struct job *job, const char *path)
{
    struct error ignored; /* the manager will say what is wrong with it */
    manifest_pyproject(job->arena, caller_toml(job, path, &ignored), job->step->tool != TOOL_PIP, job->step);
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
            job_add(job, read_pylock(job, files.v[i], &all.lines));
        else if (step->tool != TOOL_PIP && text_eq(name, "pyproject.toml"))
            read_manifest(job, files.v[i]);
        else if (step->tool == TOOL_PIP || !(text_ends(name, ".py") || text_ends(name, ".cfg")))
            job_add(job, requirements_read(a, &all, step, files.v[i], i >= requirement_files));
    }
    job->lines = all.lines;
    job->constraint_lines = all.constraint_lines;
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
