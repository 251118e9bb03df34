/* Judges a uv or uvx command, and runs it. uv never installs for root. */
#include "manager/uv/driver/driver.h"

#include "lib/os/file.h"
#include "manager/pip/driver/python.h"
#include "manager/uv/driver/build_shell.h"
#include "manager/uv/driver/config.h"
#include "manager/uv/driver/gated.h"
#include "manager/uv/driver/lock.h"
#include "manager/uv/driver/pins.h"
#include "manager/uv/driver/project.h"
#include "manager/uv/driver/project_run.h"
#include "manager/uv/grammar/grammar.h"

#include <unistd.h>

/* --torch-backend names one of PyTorch's indexes without its URL, and uv then asks that one directly. */
static struct verdict
judge_torch_backend(const struct job *job)
{
    if (!words_value(&job->step->words, "torch-backend") && !env_get(job->env, "UV_TORCH_BACKEND"))
        return ALLOW;
    return verdict_stop(job->arena, REASON_FOREIGN_SOURCE,
                        "It has no id to approve, as it names no URL. Name the index with --index instead.",
                        "a torch backend makes uv ask an index that the gate cannot see.");
}

/* uv changes to that directory before anything else, and so does the gate, which then reads the same files. */
static void
enter_directory(const struct job *job, struct step *draft)
{
    const char *directory = file_real(job->arena, words_value(&draft->words, "directory"));
    if (!directory || job->request->dry || chdir(directory) < 0)
        return;

    const char **args = draft->args.v;
    for (size_t i = 0; i < draft->words.options_end; i++) {
        if (text_starts(args[i], "--directory="))
            args[i] = "--directory=.";
        else if (i > 0 && text_eq(args[i - 1], "--directory"))
            args[i] = ".";
    }
}

static enum gathered
gather(struct job *job, struct step *draft)
{
    enter_directory(job, draft);
    uv_config_read(job, draft);
    struct uv_project *project = uv_project_find(job);
    job->state = project;
    job->writes_lock = project || text_eq(draft->verb, "pip compile");

    if (!job_add(job, judge_torch_backend(job)) || !python_read_files(job, draft, PYTHON_FILES_OF_UV))
        return GATHERED_TO_JUDGE;
    if (project)
        uv_project_read_manifest(job, project, draft);
    python_gather_sources(job, draft);
    return GATHERED_TO_JUDGE;
}

/* A real run judges the lock once uv has settled it. */
static void
judge(struct job *job)
{
    const struct uv_project *project = job->state;
    if (python_judge(job) && project && job->request->dry)
        uv_lock_judge(job, project);
}

static int
run(struct job *job)
{
    if (!uv_builds_watch(job))
        return EXIT_UNAVAILABLE;
    const struct uv_project *project = job->state;
    if (project)
        return uv_project_run(job, project);
    return uv_run_gated(job, job->step->args, job->step->words.options_end);
}

static bool
mentions(struct arena *a, const char *output, const char *name)
{
    strv words = text_split(a, output, TEXT_SPACE "`'\"<>=!~,;:()[]");
    EACH (word, words)
        if (text_eq(pypi_ecosystem.name_normal(a, *word), name))
            return true;
    return false;
}

/* uv quotes the reason of each yanked release that was in its way. */
static void
find_cause(struct job *job, const struct json *report, const char *output)
{
    python_find_cause(job, report, output);
    if (!strstr(output, "No solution found") || !strstr(output, "pkgwicket:"))
        return;

    verdictv hidden = { 0 };
    verdicts_from_json(job->arena, &hidden, json_get(report, "hidden"));
    EACH (v, hidden)
        if (mentions(job->arena, output, v->subject.name))
            job_add(job, *v);
}

static void
read_pins(struct job *job, struct project_pins *pins)
{
    const struct uv_project *project = job->state;
    if (project)
        uv_pins_read(job, project, pins);
}

static const char *
repin_command(const struct job *job, const struct repinning *repinning)
{
    return uv_pins_command(job, job->state, repinning);
}

static void
bypass_index(struct job *job)
{
    python_bypass_index(job, "UV_DEFAULT_INDEX");
}

static const struct side_program side_programs[] = { { UV_BUILD_SHELL, uv_build_shell_main }, { 0 } };

const struct driver uv_driver = {
    .grammar = &uv_grammar,
    .gather = gather,
    .judge = judge,
    .run = run,
    .find_cause = find_cause,
    .read_pins = read_pins,
    .repin_command = repin_command,
    .prepare_exec = python_prepare_exec,
    .bypass_index = bypass_index,
    .home_place = ".local/share/uv/tools",
    .side_programs = side_programs,
    .configuration_files = "uv.toml",
};
