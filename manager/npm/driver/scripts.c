#include "manager/npm/driver/scripts.h"

#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/system.h"
#include "lib/state/layout.h"
#include "manager/npm/driver/script_guard.h"
#include "manager/npm/driver/script_report.h"
#include "manager/npm/driver/script_sandbox.h"
#include "runner/job/confine/denial.h"

#include <stdlib.h>

#define EVENTS NPM_INSTALL_EVENTS " prepare preprepare postprepare"

struct script_run {
    struct arena *arena;
    strv argv, env;
    const char *event;
    struct script_place place;
    struct npm_script script;
    struct rules rules;
};

static const char *
real_shell(struct arena *a, strv env)
{
    const char *wanted = env_get(env, SCRIPTS_SHELL);
    if (!wanted)
        return "/bin/sh";
    return text_or(program_find(a, wanted, text_or(env_get(env, "PATH"), SYSTEM_PATH)), "/bin/sh");
}

/* Behind a wrapper, that has been decided already. */
static bool
caller_is_exempt(const struct script_run *r)
{
    if (r->rules.policy.exempt.n == 0 || env_get(r->env, SCRIPTS_REPORT))
        return false;
    struct user user = user_behind_sudo(r->arena);
    return user_is_listed(&user, r->rules.policy.exempt);
}

static const char *
rebuild_command(const struct script_run *r)
{
    if (strstr(r->place.tree, "/_npx/"))
        return text_format(r->arena, "npm rebuild --prefix %s",
                           text_shell_quote(r->arena, text_dirname(r->arena, r->place.tree)));
    if (text_eq(env_get(r->env, "npm_config_global"), "true"))
        return "npm rebuild -g";
    return "npm rebuild";
}

/* npm goes on as if the script had succeeded, unless running it was the whole point. */
static int
report(const struct script_run *r, struct verdict hold)
{
    const struct script_report report = { hold, r->place.directory,
                                          text_eq(env_get(r->env, "npm_package_optional"), "true") };
    script_report_send(r->arena, &report, &r->rules, r->env);
    if (env_get(r->env, SCRIPTS_STRICT))
        return EXIT_HOLD;
    return EXIT_SUCCESS;
}

static struct confined_outcome
run_confined(const struct script_run *r, struct script_guard *guard, bool trusted)
{
    struct arena *a = r->arena;
    struct confined confined = script_sandbox_for(a, &r->place, r->argv, r->env, trusted);
    if (guard->landing)
        PUSH(a, confined.sandbox.writable, guard->landing);
    if (!trusted)
        confined.watch = (struct warden_watch){ r->place.directory, script_guard_keep_copy, guard };
    struct confined_outcome outcome = confine_run(a, &confined);

    /* npm links the package's programs next. */
    const char *stray = NULL;
    if (outcome.status == 0 && text_eq(r->event, "preinstall"))
        stray = script_sandbox_stray_link(a, &r->place);
    if (stray) {
        say("%s leads out of the dependencies.", stray);
        outcome.status = EXIT_FAILURE;
        outcome.output = text_format(a, "not permitted: %s", stray);
    }
    return outcome;
}

static int
fail(const struct error *error)
{
    say("an install script cannot be confined: %s.", error->text);
    return EXIT_UNAVAILABLE;
}

/* A trusted script's failure is npm's business, as it is without the gate. */
static int
run_in_sandbox(const struct script_run *r, bool trusted)
{
    struct arena *a = r->arena;
    struct script_guard guard;
    struct error error;
    if (!script_guard_begin(a, &r->place, r->event, &guard, &error))
        return fail(&error);

    struct confined_outcome outcome = { 0 };
    bool is_ready = true;
    if (!script_guard_has_failed(&guard)) {
        is_ready = script_guard_open(&guard, &error);
        if (is_ready)
            outcome = run_confined(r, &guard, trusted);
    }
    bool undo = outcome.status != 0 && !trusted;
    if (!script_guard_end(&guard, undo, &error) || !is_ready)
        return fail(&error);

    if (outcome.status == 0 || outcome.interrupted)
        return outcome.status;
    if (trusted) {
        say("that script ran in the sandbox, with the network but without your files. %s",
            confine_denial(a, outcome.output));
        return outcome.status;
    }
    return report(r, npm_script_failed(a, &r->script, confine_denial(a, outcome.output), rebuild_command(r)));
}

/* Which manager has started the shell does not matter: pnpm takes it from npm's configuration too. */
int
npm_script_run(struct arena *a, strv args, strv env)
{
    struct script_run r = {
        .arena = a, .argv = STRV(a, real_shell(a, env)), .env = env, .event = env_get(env, "npm_lifecycle_event")
    };
    strv_extend(a, &r.argv, args);
    if (!text_among(r.event, EVENTS) || !script_place_find(a, env, &r.place))
        return spawn_exec(r.argv, env);
    rules_load(a, &r.rules);
    if (caller_is_exempt(&r))
        return spawn_exec(r.argv, env);

    r.script = script_place_identify(a, &r.place, env);
    bool has_sandbox = sandbox_available();
    switch (npm_script_right(&r.rules.policy, r.rules.decisions, &r.script, has_sandbox)) {
    case SCRIPT_TRUSTED:
        if (!has_sandbox)
            return spawn_exec(r.argv, env);
        return run_in_sandbox(&r, true);
    case SCRIPT_SANDBOXED:
        return run_in_sandbox(&r, false);
    case SCRIPT_SKIPPED:
        break;
    }
    return report(&r, npm_script_skipped(a, &r.rules.policy, &r.script, rebuild_command(&r)));
}
