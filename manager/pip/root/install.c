/* `sudo pip install` and `uninstall`: stage, inspect, commit. */
#include "manager/pip/root/install.h"
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "manager/pip/driver/python.h"
#include "manager/pip/grammar/grammar.h"
#include "manager/pip/root/wheels.h"
#include "registry/pypi/names.h"
#include "runner/job/foreign.h"
#include "runner/job/git_guard.h"
#include "runner/job/registry.h"

#include <fcntl.h>
#include <unistd.h>

#define STAGED_PYTHON "bin/python"

struct install {
    struct job *job;
    struct stage stage;
    struct pip_target target;
    struct pip_wheels wheels;
    const char *root; /* of the stage */
    strv seeds;
    pip_originv origins;
    struct pip_staged staged;
};

static void
add_settings(struct install *i)
{
    struct job *job = i->job;
    struct arena *a = job->arena;
    strv *env = &i->stage.env, more = { 0 };
    for (size_t n = 1; n < job->registries.n; n++)
        PUSH(a, more, python_index_url(job, job->gate, job->registries.v[n]));
    strv_extend(a, env,
                STRV(a, "PIP_CONFIG_FILE=/dev/null", "PIP_NO_CACHE_DIR=1", "PIP_DISABLE_PIP_VERSION_CHECK=1",
                     "PIP_KEYRING_PROVIDER=disabled", "PIP_RETRIES=1", "PYTHONNOUSERSITE=1"));
    env_set(a, env, "PIP_TIMEOUT", "600"); /* the gate has a file whole before it sends any of it */
    env_set(a, env, "PIP_INDEX_URL", python_index_url(job, job->gate, job->registries.n ? job->registries.v[0] : NULL));
    env_set(a, env, "PIP_EXTRA_INDEX_URL", more.n ? strv_join(a, more, " ") : NULL);
    env_set(a, env, "PIP_PROXY", job->gate);
}

static bool
write_seed(struct install *i, const char *name, const char *text, struct error *error)
{
    const char *path = text_path(i->job->arena, i->root, name);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    return (fd >= 0 && fd_puts(fd, text)) || FAIL_ERRNO(error, "write %s", path);
}

/*
 * The stage is a bare virtual environment. pip sees the installed packages and counts them as satisfied, but does not
 * try to remove them. No .pth file of theirs runs, and nothing that is being installed can be imported.
 */
static bool
seed(struct install *i, struct error *error)
{
    struct arena *a = i->job->arena;
    const struct pip_target *t = &i->target;
    const struct user *user = &i->stage.builder.user;
    const char *site = text_path(a, i->root, t->staged_site), *real = text_or(file_real(a, t->python), t->python);
    const char *paths = text_format(a, "%s\nimport sys; sys.path[:] = [p for p in sys.path if p != \"%s\"]\n",
                                    strv_join(a, pip_target_sites(a, t), "\n"), site);
    const char *settings = text_format(a, "home = %s\ninclude-system-site-packages = false\n", text_dirname(a, real));
    i->seeds = STRV(a, STAGED_PYTHON, "pyvenv.cfg", text_path(a, t->staged_site, "pkgwicket-stage.pth"));

    strv directories =
        STRV(a, text_path(a, i->root, "bin"), text_dirname(a, text_dirname(a, site)), text_dirname(a, site), site);
    EACH (directory, directories)
        if (!file_make_directory(*directory, 0755, &(struct file_owner){ user->uid, user->gid }, error))
            return false;
    if (symlink(real, text_path(a, i->root, STAGED_PYTHON)) < 0)
        return FAIL_ERRNO(error, "link to %s", real);
    return write_seed(i, i->seeds.v[1], settings, error) && write_seed(i, i->seeds.v[2], paths, error);
}

static bool
make_stage(struct install *i)
{
    struct error error;
    i->root = stage_make_room(&i->stage, "stage", &i->stage.builder.user);
    return i->root && (seed(i, &error) || job_fault(i->job, &error));
}

static strv
file_options(struct install *i, const struct order *order)
{
    struct job *job = i->job;
    struct arena *a = job->arena;
    const char *listed = order_file(a, order, ITEM_LISTED), *constraints = order_file(a, order, ITEM_CONSTRAINT);
    strv options = { 0 };
    if (*listed || job->step->files.n)
        PUSH(a, options, text_format(a, "--requirement=%s", text_or(job_give(job, "requirements.txt", listed), "")));
    if (*constraints)
        PUSH(a, options, text_format(a, "--constraint=%s", text_or(job_give(job, "constraints.txt", constraints), "")));
    return options;
}

/* pip may choose a source distribution, though the service gives it none: see service/run/stage.h. */
static strv
stage_options(struct install *i)
{
    struct arena *a = i->job->arena;
    strv options = STRV(a, "--no-compile", "--only-binary=:none:");
    EACH (name, i->wheels.order->binaries_only)
        PUSH(a, options, text_format(a, "--only-binary=%s", *name));
    if (i->wheels.directory)
        PUSH(a, options, text_format(a, "--find-links=%s", i->wheels.directory));
    return options;
}

/* The last of pip's options on binaries counts, so these go after all others. */
static strv
argv_with_options(struct arena *a, strv argv, strv options)
{
    size_t end = 0;
    while (end < argv.n && !text_eq(argv.v[end], "--"))
        end++;
    strv all = strv_from(a, argv, 0);
    all.n = end;
    strv_extend(a, &all, options);
    strv_extend(a, &all, strv_from(a, argv, end));
    return all;
}

static bool
fill_cache(struct install *i, struct stage_process *process)
{
    struct arena *a = i->job->arena;
    const char *cache = stage_make_room(&i->stage, "cache", &i->stage.builder.user);
    if (!cache)
        return false;
    strv words = STRV(a, "cache", cache);
    strv_extend(a, &words, i->wheels.cached);
    env_set(a, &process->launch.env, "PIP_NO_CACHE_DIR", NULL);
    env_set(a, &process->launch.env, "PIP_CACHE_DIR", cache);
    PUSH(a, process->sandbox.writable, cache);
    return pip_target_chore(&i->stage, i->target.python, words, cache) != NULL;
}

static int
run_pip(struct install *i, struct stage_process *process)
{
    struct job *job = i->job;
    struct arena *a = job->arena;
    const struct order *order = i->wheels.order;
    strv own = file_options(i, order);
    if (job->stops.n || !make_stage(i))
        return EXIT_UNAVAILABLE;

    *process = (struct stage_process){
        .launch = { .shown = order_argv(a, order, own), .env = strv_from(a, i->stage.env, 0), .withheld = true },
        .sandbox = { .writable = STRV(a, i->root), .network = SANDBOX_GATE_ONLY },
    };
    strv command = manager_command(job, argv_with_options(a, process->launch.shown, stage_options(i)));
    process->launch.argv = STRV(a, text_path(a, i->root, STAGED_PYTHON));
    strv_extend(a, &process->launch.argv, strv_from(a, command, 1));
    git_guard(job, &process->launch.env, false);
    if (i->wheels.cached.n && !fill_cache(i, process))
        return EXIT_UNAVAILABLE;
    return stage_run(&i->stage, process);
}

static int
rerun_for_conflict(void *context, struct launch *again)
{
    struct install *i = context;
    struct stage_process process = {
        .launch = *again, .sandbox = { .writable = STRV(i->job->arena, i->root), .network = SANDBOX_GATE_ONLY }
    };
    int status = stage_run(&i->stage, &process);
    *again = process.launch;
    return status;
}

static int
explain_failure(struct install *i, const struct launch *launch, int status)
{
    const char *output = buf_text(&launch->output);
    (void)!fd_puts(STDERR_FILENO, output);
    const struct json *report = registry_explain(i->job, status, output);
    python_explain_conflict(i->job, report, launch, rerun_for_conflict, i);
    return status;
}

static int
explain_build_failure(struct install *i)
{
    if (!i->wheels.status)
        return 1;
    registry_explain(i->job, i->wheels.status, i->wheels.output);
    if (i->job->stops.n)
        i->job->notes.n = 0; /* the network was not the cause */
    return i->wheels.status;
}

/* Runs pip until it wants no more wheels built. */
static int
fill_stage(struct install *i)
{
    struct job *job = i->job;
    struct arena *a = job->arena;
    struct json *phase = client_request(a, "phase");
    json_put(a, phase, "from_source", json_strings(a, job->order->builds));
    if (job->order->builds.n && !job_ask(job, phase))
        return EXIT_UNAVAILABLE;
    if (!pip_wheels_prepare(&i->wheels))
        return explain_build_failure(i);

    for (;;) {
        struct stage_process process = { 0 };
        int status = run_pip(i, &process);
        if (job->stops.n || job->interrupted)
            return status ? status : EXIT_UNAVAILABLE;
        const struct json *answer = job_ask(job, client_request(a, "served"));
        if (job->stops.n)
            return EXIT_UNAVAILABLE;

        if (status == 0) {
            (void)!fd_puts(STDERR_FILENO, buf_text(&process.launch.output));
            JSON_EACH (each, json_get(answer, "served"))
                PUSH(a, i->origins, (struct pip_origin){ .facts = origin_facts_from_json(each) });
            EACH (origin, i->wheels.origins)
                PUSH(a, i->origins, *origin);
            return 0;
        }
        if (!json_first(json_get(answer, "wanted")))
            return explain_failure(i, &process.launch, status);
        job->record.run.n--; /* that run only found out what to build */
        if (!pip_wheels_provide(&i->wheels, json_get(answer, "wanted")))
            return explain_build_failure(i);
    }
}

static bool
compile(struct install *i)
{
    struct arena *a = i->job->arena;
    const char *site = text_path(a, i->root, i->target.staged_site);
    strv words = STRV(a, "compile", i->root, site, i->target.site, i->target.prefix, i->target.python);
    if (order_flag(i->job->order, "no-compile"))
        words = STRV(a, "remove-bytecode", i->root);
    if (!file_glob(a, text_path(a, i->root, "lib*/*/site-packages/*.dist-info")).n)
        return true;
    return pip_target_chore(&i->stage, i->target.python, words, i->root) != NULL;
}

static bool
plan_install(void *context, struct commit *commit)
{
    struct install *i = context;
    struct job *job = i->job;
    struct pip_installed installed = { .job = job, .target = &i->target };
    strv names = { 0 };
    EACH (package, i->staged.packages) {
        const struct origin_facts *facts = &(*package)->origin.facts;
        PUSH(job->arena, names, facts->name);
        PUSH(job->arena, job->record.installed, (struct installed){ facts->name, facts->version });
    }
    if (!pip_installed_remove(&installed, names, commit))
        return false;
    pip_inspect(&i->staged, &installed);
    return !job->stops.n && pip_place(&i->staged, commit);
}

static int
install(struct install *i)
{
    struct job *job = i->job;
    add_settings(i);
    i->wheels = (struct pip_wheels){ .stage = &i->stage, .target = &i->target, .order = job->order };
    int status = fill_stage(i);
    if (status != 0)
        return status;
    i->staged = (struct pip_staged){ job, &i->target, { job->arena, i->root, { i->stage.builder.user.uid } } };
    if (!compile(i) || !pip_staged_read(&i->staged, i->origins, i->seeds))
        return 1;
    return stage_commit(job, plan_install, i);
}

static const char *
removal_note(struct install *i, const char *name)
{
    struct arena *a = i->job->arena;
    strv sites = STRV(a, i->target.site);
    strv_extend(a, &sites, pip_target_sites(a, &i->target));
    EACH (site, sites) {
        distributionv all = distributions_in(a, *site);
        EACH (d, all) {
            if (!text_eq(d->name, name))
                continue;
            if (text_eq(*site, i->target.site))
                return text_format(a, "removed %s %s.", name, d->version);
            return text_format(a, "%s was not removed: it is the system's, in %s.", name, *site);
        }
    }
    return text_format(a, "%s is not installed.", name);
}

static bool
plan_uninstall(void *context, struct commit *commit)
{
    struct install *i = context;
    struct job *job = i->job;
    struct pip_installed installed = { .job = job, .target = &i->target };
    strv names = { 0 };
    EACH (item, job->order->items)
        if (item->role != ITEM_CONSTRAINT)
            strv_add_once(job->arena, &names, item->name);
    EACH (name, names)
        PUSH(job->arena, job->notes, removal_note(i, *name));
    if (!pip_installed_remove(&installed, names, commit))
        return false;
    EACH (sharer, installed.sharers)
        PUSH(job->arena, job->notes,
             text_format(job->arena, "note: the files that \"%s\" lists too were left.", *sharer));
    return true;
}

static int
uninstall(struct install *i)
{
    struct job *job = i->job;
    struct arena *a = job->arena;
    if (!job->order->items.n && !job->step->files.n) {
        job_add(job, verdict_stop(a, REASON_BAD_NAME, "Name at least one package.", "there is nothing to uninstall."));
        return 1;
    }
    PUSH(a, job->record.run, order_argv(a, job->order, file_options(i, job->order)));
    return order_flag(job->order, "dry-run") ? 0 : stage_commit(job, plan_uninstall, i);
}

static int
carry_out(struct install *i)
{
    struct job *job = i->job;
    if (!pip_target_find(&i->stage, &i->target))
        return 1;
    if (i->target.externally_managed && !policy_section(job->policy, &pypi_ecosystem)->break_system_packages) {
        say("error: externally-managed-environment: %s is managed by the system, and the policy leaves it so "
            "(pip.break_system_packages). Install it with apt, or in a virtual environment.",
            i->target.python);
        return 1;
    }
    return job->step->action == ACTION_REMOVE ? uninstall(i) : install(i);
}

int
pip_install_as_root(struct job *job)
{
    struct install i = { .job = job };
    int status = stage_open(job, &i.stage) ? carry_out(&i) : EXIT_UNAVAILABLE;
    stage_close(&i.stage);
    return status;
}
