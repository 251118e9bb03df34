#include "manager/bun/driver/scripts.h"

#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/state/layout.h"
#include "lib/state/watch_protocol.h"
#include "manager/npm/driver/scripts.h"

bool
bun_scripts_watch(struct job *job)
{
    struct arena *a = job->arena;
    const char *library = layout_program(a, "pkgwicket-watch.so");
    if (!file_exists(library) || strpbrk(library, " :")) {
        struct error error;
        error_set(&error, "install scripts cannot be put in the sandbox, as %s cannot be preloaded", library);
        return job_fault(job, &error);
    }

    /* This run may have been started under another. */
    strv *env = &job->env;
    const char *callers = env_get(*env, "LD_PRELOAD");
    if (env_get(*env, WATCH_PLACES))
        callers = env_get(*env, WATCH_PRELOAD);
    env_set(a, env, WATCH_PRELOAD, callers);
    env_set(a, env, "LD_PRELOAD", strv_join(a, STRV(a, library, callers), ":"));

    /* bun itself must not be taken for a script. */
    const char *here = text_or(file_real(a, "."), "/");
    const char *places = "*/node_modules/*";
    if (strstr(here, "/node_modules/"))
        places = text_format(a, "%s*/node_modules/*", file_glob_literal(a, here));
    env_set(a, env, WATCH_PLACES, places);
    env_set(a, env, WATCH_PROGRAM, layout_program(a, BUN_SCRIPT_PROGRAM));
    env_set(a, env, WATCH_MANAGER, "bun*");
    env_set(a, env, WATCH_SEEN, NULL);
    return true;
}

/* A script comes as SHELL -c TEXT. Anything else was started by a program of the caller's. */
int
bun_script_main(struct arena *a, strv argv, strv env)
{
    strv words = strv_from(a, argv, 1);
    if (words.n == 0)
        return EXIT_CANNOT_RUN;
    env_set(a, &env, WATCH_PLACES, NULL);
    if (words.n == 3 && text_eq(words.v[1], "-c")) {
        env_set(a, &env, SCRIPTS_SHELL, words.v[0]);
        return npm_script_run(a, strv_from(a, words, 1), env);
    }

    words.v[0] = text_or(program_find(a, words.v[0], text_or(env_get(env, "PATH"), SYSTEM_PATH)), words.v[0]);
    return spawn_exec(words, env);
}
