#include "runner/job/manager.h"

#include "lib/base/table.h"
#include "lib/command/machine.h"
#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/state/layout.h"
#include "runner/job/driver.h"
#include "runner/job/finish.h"

#include <errno.h>

/*
 * pyenv, asdf and their like put a shim on PATH that looks the program up again, and may find the wrapper. This
 * variable ends that loop. It has a digest of the program's name, and the directories of the shims that were tried for
 * it.
 */
#define TRIED_SHIMS "PKGWICKET_TRIED"

static const char *
shim_signature(const struct job *job)
{
    unsigned long long hash = table_hash(strv_join(job->arena, job->step->program, " "));
    return text_format(job->arena, "%016llx:", hash);
}

static const char *
next_on_path(struct job *job, const char *name)
{
    struct arena *a = job->arena;
    const char *path = text_or(env_get(job->env, "PATH"), SYSTEM_PATH);
    strv tried = text_split(a, text_after(env_get(job->request->env, TRIED_SHIMS), shim_signature(job)), ":");
    strv directories = text_split(a, path, ":");
    EACH (directory, directories) {
        const char *file = program_find(a, name, *directory);
        if (!file || strv_has(tried, *directory))
            continue;
        /* A shim that has found a real program has put that one's directory first, so this never hides the only one. */
        if (text_eq(text_basename(*directory), "shims")) {
            PUSH(a, tried, *directory);
            env_set(a, &job->env, TRIED_SHIMS, text_format(a, "%s%s", shim_signature(job), strv_join(a, tried, ":")));
        }
        return file;
    }
    return tried.n > 0 ? program_find(a, name, path) : NULL;
}

static strv
callers_program(struct job *job)
{
    const char *file = job->step->program.v[0];
    if (!strchr(file, '/') || program_is_wrapper(file))
        file = next_on_path(job, text_basename(file));
    if (!file)
        return (strv){ 0 };

    strv program = strv_from(job->arena, job->step->program, 0);
    program.v[0] = file;
    return program;
}

strv
manager_argv(struct job *job)
{
    if (job->program.n == 0 && job->step->elevated)
        job->program = machine_program(job->arena, job->step, job->policy);
    else if (job->program.n == 0)
        job->program = callers_program(job);
    return strv_from(job->arena, job->program, 0);
}

strv
manager_command(struct job *job, strv canonical)
{
    strv argv = manager_argv(job);
    strv_extend(job->arena, &argv, strv_from(job->arena, canonical, 1));
    return argv;
}

strv
manager_typed_args(const struct job *job, strv more)
{
    const struct step *step = job->step;
    strv args = strv_from(job->arena, (strv){ .v = step->args.v, .n = step->words.options_end }, 0);
    strv_extend(job->arena, &args, more);
    strv_extend(job->arena, &args, strv_from(job->arena, step->args, step->words.options_end));
    return args;
}

int
manager_missing(const struct job *job)
{
    const char *name = text_basename(job->step->program.v[0]);
    if (job->step->elevated)
        say("%s: command not found in root's folders. One of your own needs no sudo; the policy's `path` adds folders.",
            name);
    else
        say("%s: command not found", name);
    return EXIT_NOT_INSTALLED;
}

int
manager_exec(struct job *job)
{
    if (job->step->elevated) {
        job_fault(job, &(struct error){ "root runs no command as it was typed" });
        return job_finish(job, 0);
    }
    strv argv = manager_argv(job);
    if (argv.n == 0)
        return manager_missing(job);
    strv_extend(job->arena, &argv, job->step->args);

    if (job->driver && job->driver->prepare_exec)
        job->driver->prepare_exec(job);
    job_release(job);
    int status = spawn_exec(argv, job->env);
    say("%s: %s", argv.v[0], strerror(errno));
    return status;
}
