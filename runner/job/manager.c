#include "runner/job/manager.h"

#include "lib/command/machine.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/state/layout.h"
#include "manager/npm/driver/config.h"
#include "manager/npm/grammar/grammar.h"
#include "registry/pypi/names.h"

#include <errno.h>

/* pyenv, asdf and their like put a shim on PATH that looks the program up again, and may find the wrapper. */
static const char *
next_on_path(struct job *job, const char *name)
{
    static const char mark[] = "PKGWICKET_TRIED";
    struct arena *a = job->arena;
    const char *tried = env_get(job->request->env, mark),
               *signature =
                   text_format(a, "%016llx", (unsigned long long)table_hash(strv_join(a, job->step->program, " ")));
    strv skipped = text_split(a, text_after(text_after(tried, signature), ":"), ":");
    strv folders = text_split(a, text_or(env_get(job->env, "PATH"), SYSTEM_PATH), ":");
    EACH (folder, folders) {
        const char *file = program_find(a, name, *folder);
        if (!file || strv_has(skipped, *folder))
            continue;
        /* A shim that has found a real program has put that one's folder first, so this never hides the only one. */
        if (text_eq(text_basename(*folder), "shims")) {
            PUSH(a, skipped, *folder);
            env_set(a, &job->env, mark, text_format(a, "%s:%s", signature, strv_join(a, skipped, ":")));
        }
        return file;
    }
    return skipped.n ? program_find(a, name, strv_join(a, folders, ":")) : NULL;
}

strv
manager_argv(struct job *job)
{
    struct arena *a = job->arena;
    if (job->program.n)
        return strv_from(a, job->program, 0);
    if (job->step->elevated) {
        job->program = machine_program(a, job->step, job->policy);
    } else {
        const char *typed = job->step->program.v[0];
        const char *file =
            strchr(typed, '/') && !program_is_wrapper(typed) ? typed : next_on_path(job, text_basename(typed));
        job->program = file ? strv_from(a, job->step->program, 0) : (strv){ 0 };
        if (file)
            job->program.v[0] = file;
    }
    return strv_from(a, job->program, 0);
}

strv
manager_command(struct job *job, strv canonical)
{
    strv argv = manager_argv(job);
    strv_extend(job->arena, &argv, strv_from(job->arena, canonical, 1));
    return argv;
}

int
manager_missing(struct job *job)
{
    const char *name = text_basename(job->step->program.v[0]);
    if (job->step->elevated)
        say("%s: command not found in root's folders. One of your own needs no sudo; the policy's `path` adds folders.",
            name);
    else
        say("%s: command not found", name);
    return EXIT_NOT_INSTALLED;
}

/* These install nothing, but their manager's configuration sends them to the fixed port. */
static bool
asks_index(const struct step *step)
{
    const char *verb = step->words.operands.n ? step->words.operands.v[0] : NULL;
    return (step->frontend == &npm_frontend && text_among(verb, "pack cache")) ||
           (step->ecosystem == &pypi_ecosystem && (text_eq(verb, "index") || strv_has(step->args, "--outdated") ||
                                                   strv_has(step->args, "--uptodate") || strv_has(step->args, "-o")));
}

int
manager_exec(struct job *job)
{
    struct error error;
    strv argv = manager_argv(job);
    if (!argv.n)
        return manager_missing(job);
    strv_extend(job->arena, &argv, job->step->args);
    if (job->step->frontend == &npm_frontend)
        npm_config_send_upstream(job);
    if (asks_index(job->step))
        client_ask(job->arena, &job->client, client_request(job->arena, "status"), -1, 10, &error);
    job_release(job);
    int status = spawn_exec(argv, job->env);
    say("%s: %s", argv.v[0], strerror(errno));
    return status;
}

strv
manager_typed_args(struct job *job, strv more)
{
    const struct step *step = job->step;
    strv args = strv_from(job->arena, (strv){ step->args.v, step->words.options_end, 0 }, 0);
    strv_extend(job->arena, &args, more);
    strv_extend(job->arena, &args, strv_from(job->arena, step->args, step->words.options_end));
    return args;
}

bool
manager_clean_env(struct job *job)
{
    struct arena *a = job->arena;
    const char *folder = job_folder(job);
    job->env = STRV(a, "PATH=" DISTRIBUTION_PATH, "HOME=/root", "USER=root", "LOGNAME=root", "LANG=C.UTF-8",
                    "TERM=dumb", "PAGER=cat", "EDITOR=false", "VISUAL=false", "GIT_TERMINAL_PROMPT=0");
    strv kept = { 0 };
    if (!job_add(job, step_env_screen(a, job->step, &kept)) || !folder)
        return false;
    EACH (assignment, kept)
        env_set(a, &job->env, env_name(a, *assignment), strchr(*assignment, '=') + 1);
    return true;
}

void
manager_bypass_proxy(struct job *job)
{
    struct arena *a = job->arena;
    bool proxied = false;
    EACH (entry, job->env)
        proxied |= text_among(text_lower(a, env_name(a, *entry)), "http_proxy https_proxy all_proxy");
    const char *list = text_or(env_get(job->env, "no_proxy"), text_or(env_get(job->env, "NO_PROXY"), ""));
    if (!proxied || text_eq(list, "*"))
        return;
    list = text_format(a, "%s%s127.0.0.1", list, *list ? "," : "");
    env_set(a, &job->env, "no_proxy", list);
    env_set(a, &job->env, "NO_PROXY", list);
}
