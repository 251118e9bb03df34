#include "manager/uv/driver/driver.h"

#include "lib/base/url.h"
#include "lib/os/file.h"
#include "manager/pip/driver/python.h"
#include "manager/uv/grammar/lockfile.h"
#include "runner/caller.h"
#include "runner/foreign.h"
#include "runner/registry.h"

#include <unistd.h>

static const struct {
    const char *name;
    enum option_class class;
} variables[] = { { "UV_INDEX_URL", OPTION_INDEX },
                  { "UV_DEFAULT_INDEX", OPTION_INDEX },
                  { "UV_INDEX", OPTION_MORE_INDEX },
                  { "UV_EXTRA_INDEX_URL", OPTION_MORE_INDEX },
                  { "UV_FIND_LINKS", OPTION_LINKS } };

/* uv keeps its cache by the index's address, so a port for each run would make every run cold. */
const char *
uv_index_url(const struct job *job, const char *url)
{
    const char *base = job->fixed_port
                           ? text_format(job->arena, "http://run:%s@127.0.0.1:%d", job->token, job->fixed_port)
                           : job->gate;
    return registry_pip_url(job, base, url);
}

strv
uv_typed_options(struct job *job, const char *names)
{
    strv words = { 0 };
    EACH (given, job->step->words.options)
        if (text_among(given->option.name, names))
            PUSH(job->arena, words, given_canonical(job->arena, given));
    return words;
}

const char *
uv_start_folder(struct job *job)
{
    const struct words *words = &job->step->words;
    const char *project = text_or(words_value(words, "project"), env_get(job->env, "UV_PROJECT"));
    return text_or(file_real(job->arena, text_or(project, ".")), "/");
}

static void
read_settings(struct job *job, const char *path)
{
    struct error ignored; /* uv will say what is wrong with it */
    const char *text = file_text(job->arena, path);
    if (!text || !strstr(text, "://") || !(strstr(text, "index") || strstr(text, "find-links")))
        return;
    const struct json *document = caller_toml(job, path, &ignored);
    manifest_uv_settings(job->arena,
                         text_ends(path, "pyproject.toml") ? json_get(json_get(document, "tool"), "uv") : document,
                         path, job->step);
}

/* The system's own file is left out: it is the operator's, and points at the gate. */
static void
read_configuration(struct job *job)
{
    struct arena *a = job->arena;
    struct step *step = job->step;
    __typeof__(step->indexes) typed = step->indexes;
    step->indexes = (__typeof__(typed)){ 0 };
    const char *named = text_or(words_value(&step->words, "config-file"), env_get(job->env, "UV_CONFIG_FILE"));
    const char *home = text_or(env_get(job->env, "HOME"), job->request->caller.home), *folder = uv_start_folder(job);
    if (named) {
        read_settings(job, named);
    } else if (!words_flag(&step->words, "no-config") && !env_get(job->env, "UV_NO_CONFIG")) {
        read_settings(job, text_path(a, text_or(env_get(job->env, "XDG_CONFIG_HOME"), text_path(a, home, ".config")),
                                     "uv/uv.toml"));
        for (size_t before = step->indexes.n; !text_starts(step->verb, "tool") && step->indexes.n == before;
             folder = text_dirname(a, folder)) {
            read_settings(
                job, text_path(a, folder, file_exists(text_path(a, folder, "uv.toml")) ? "uv.toml" : "pyproject.toml"));
            if (!folder[1])
                break;
        }
    }
    for (size_t i = 0; i < COUNT(variables); i++)
        python_add_indexes(job, env_get(job->env, variables[i].name), variables[i].class, variables[i].name);
    EACH (index, typed)
        PUSH(a, step->indexes, *index);
}

/* --torch-backend names one of PyTorch's indexes without its address, and uv then asks that one directly. */
static struct verdict
judge_torch_backend(struct job *job)
{
    if (!words_value(&job->step->words, "torch-backend") && !env_get(job->env, "UV_TORCH_BACKEND"))
        return ALLOW;
    return verdict_stop(job->arena, REASON_FOREIGN_SOURCE, "Name the index with --index in its place.",
                        "a torch backend makes uv ask an index that the gate cannot see.");
}

/* uv changes to that folder before anything else, and so does the gate, which then reads the same files. */
static void
enter_directory(struct job *job)
{
    const char *directory = words_value(&job->step->words, "directory"), *real = file_real(job->arena, directory);
    if (!real || job->request->dry || chdir(real) < 0)
        return;
    for (size_t i = 0; i < job->step->words.options_end; i++) {
        const char **word = &job->step->args.v[i];
        if (text_starts(*word, "--directory="))
            *word = "--directory=.";
        else if (i && text_eq(word[-1], "--directory"))
            *word = ".";
    }
}

static void
judge(struct job *job)
{
    enter_directory(job);
    read_configuration(job);
    bool project = uv_project_find(job);
    job->locking = project || text_eq(job->step->verb, "pip compile");
    if (!job_add(job, judge_torch_backend(job)) || !python_read_files(job))
        return;
    if (project)
        uv_project_judge(job);
    else
        python_judge(job);
}

/* A typed index is replaced where it stands. For the rest, the gate's twin goes first, and uv takes the first that has
 * a name. */
static strv
point_at_gate(struct job *job, strv args)
{
    struct arena *a = job->arena;
    const struct words *words = &job->step->words;
    strv more = { 0 }, extra = { 0 };
    EACH (index, job->step->indexes)
        for (size_t i = 0; !index->where && index->class != OPTION_LINKS && i < args.n && i < words->options_end + 2;
             i++)
            if (text_ends(args.v[i], index->url))
                args.v[i] = text_replace(a, args.v[i], index->url, uv_index_url(job, index->url));
    for (size_t i = 0; i < COUNT(variables); i++)
        if (variables[i].class != OPTION_LINKS && job->step->action != ACTION_EXECUTE)
            env_set(a, &job->env, variables[i].name, NULL);
    for (size_t i = 1; i < job->registries.n; i++)
        PUSH(a, extra, uv_index_url(job, job->registries.v[i]));
    const char *first = uv_index_url(job, job->registries.n ? job->registries.v[0] : NULL);

    /* A program that uv starts must not inherit them, and `uv pip compile` writes its options into its output. */
    if (job->step->action != ACTION_EXECUTE) {
        env_set(a, &job->env, "UV_DEFAULT_INDEX", first);
        env_set(a, &job->env, "UV_INDEX", extra.n ? strv_join(a, extra, " ") : NULL);
        foreign_guard_git(job, &job->env, true);
        return args;
    }
    if (!words_last(words, "default-index"))
        PUSH(a, more, text_format(a, "--default-index=%s", first));
    EACH (url, extra)
        PUSH(a, more, text_format(a, "--index=%s", *url));
    strv all = strv_from(a, (strv){ args.v, words->options_end, 0 }, 0);
    strv_extend(a, &all, more);
    strv_extend(a, &all, strv_from(a, args, words->options_end));
    return all;
}

/* uv lists what it has installed as " + name==version". */
static void
read_installed(struct job *job, const char *output)
{
    struct arena *a = job->arena;
    strv lines = text_lines(a, text_without_colours(a, output));
    EACH (line, lines) {
        const char *entry = text_after(*line, " + "), *equals = entry ? strstr(entry, "==") : NULL;
        if (equals)
            PUSH(a, job->record.installed,
                 (struct installed){ text_slice(a, entry, (size_t)(equals - entry)),
                                     text_slice(a, equals + 2, strcspn(equals + 2, " \r")) });
    }
}

int
uv_run_gated(struct job *job, strv args)
{
    struct launch launch = { .args = point_at_gate(job, strv_from(job->arena, args, 0)) };
    manager_bypass_proxy(job);
    int status = manager_run(job, &launch);
    if (status == 0 && !words_flag(&job->step->words, "dry-run"))
        read_installed(job, launch.output.data);
    if (status == 0 && !job->record.installed.n && job->request->tool)
        job->record.installed = job->expected;
    registry_explain(job, status, launch.output.data);
    return status;
}

static int
run(struct job *job)
{
    return job->state ? uv_project_run(job) : uv_run_gated(job, job->step->args);
}

const struct driver uv_driver = { judge, run };
