/* pkgwicket-run: the one program that sudoers grants the gate's users. lib/state/runner_protocol.h says how it is
 * called. */
#include "lib/base/json_read.h"
#include "lib/command/machine.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/state/bundle.h"
#include "lib/state/daemon.h"
#include "lib/state/layout.h"
#include "lib/state/runner_protocol.h"
#include "manager/apt/root/driver.h"
#include "registry/apt/names.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"
#include "runner/decide.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct own_step {
    struct arena *arena;
    const struct request *request;
    struct step *step;
    mode_t umask;
};

static int
run_as_caller(void *argument)
{
    const struct own_step *own = argument;
    umask(own->umask);
    return job_run(own->arena, own->request, own->step);
}

/* The last step takes this process over, so that its signals and exit status are the manager's own. */
static int
run_step(struct own_step *own, bool last)
{
    struct error error;
    int status = own->step->elevated ? job_run(own->arena, own->request, own->step) : JOB_NEEDLESS_ROOT;
    if (status != JOB_NEEDLESS_ROOT)
        return status;
    if (last && user_become(&own->request->caller))
        return run_as_caller(own);
    pid_t pid =
        last ? FAIL_ERRNO(&error, "drop root") - 1
             : spawn_start(&(struct spawn){ .function = run_as_caller, .argument = own, .user = &own->request->caller },
                           &error);
    return pid > 0 ? spawn_wait(pid)
                   : job_refuse(own->arena, own->request, &(struct plan){ 0 }, verdict_fault(own->arena, &error));
}

/* apt has perhaps just installed pip or npm, whose registry and configuration setup could not know. */
static int
adopt(struct arena *a, const struct policy *policy)
{
    struct error error;
    bool wanted = (!policy_section(policy, &pypi_ecosystem)->upstream.url && program_find_system(a, "pip3", policy)) ||
                  (!policy_section(policy, &npm_ecosystem)->upstream.url && program_find_system(a, "npm", policy));
    struct spawn setup = { .argv = STRV(a, layout()->cli, "setup", "--managers-only", "--ask-as-nobody"),
                           .env = STRV(a, "PATH=" SYSTEM_PATH, "HOME=/root"),
                           .cwd = "/",
                           .clean = true };
    if (!wanted || !file_exists(layout()->setup) || spawn_quietly(setup, 60, &error))
        return 0;
    say("%s.", error.text);
    return EXIT_POLICY;
}

static int
run_plan(struct arena *a, struct request *request, struct rules *rules, mode_t mask)
{
    struct error error;
    const struct caller_ids caller = { request->caller.uid, request->caller.gid };
    const struct plan_world world = machine_world(geteuid() == 0, rules, caller);
    const struct plan plan = plan_make(a, &world, request->typed);
    struct verdict v = plan.verdict;
    if (v.reason == VERDICT_PASS)
        v = verdict_stop(a, REASON_UNKNOWN_ECOSYSTEM, "Give it a command of apt, pip or npm.",
                         "the runner runs nothing but the package managers that it can judge.");
    else if (!verdict_stops(v) && plan.steps.v[0]->elevated && !spawn_restore_limits(&error))
        v = verdict_stop(a, REASON_BAD_ENV, "Run the command from a shell without that limit.", "%s.", error.text);
    if (verdict_stops(v))
        return job_refuse(a, request, &plan, v);

    int status = 0;
    for (size_t i = 0; i < plan.steps.n && status != 124 && status <= 128; i++) {
        struct step *step = step_copy(a, plan.steps.v[i]);
        if (status && step->typed->after_success)
            continue;
        if (step->elevated && step->ecosystem != &apt_ecosystem &&
            !policy_section(&rules->policy, step->ecosystem)->upstream.url && adopt(a, &rules->policy) == 0)
            rules_load(a, rules);
        status = run_step(&(struct own_step){ a, request, step, mask }, i + 1 == plan.steps.n);
        if (status == 0 && step->elevated && step->ecosystem == &apt_ecosystem && step->action == ACTION_INSTALL)
            adopt(a, &rules->policy);
    }
    return status;
}

/* Under sudo the variables that count are those that the plugin has passed on. */
static strv
caller_environment(struct arena *a, const struct user *caller, strv own)
{
    if (!env_get(own, "SUDO_UID") || geteuid() != 0)
        return own;
    strv env = STRV(a, text_format(a, "PATH=%s", text_or(env_get(own, "PATH"), SYSTEM_PATH)));
    EACH (entry, own) {
        const char *passed = text_after(*entry, RUNNER_CALLER_PREFIX);
        if (passed && strchr(passed, '='))
            env_set(a, &env, env_name(a, passed), strchr(passed, '=') + 1);
    }
    env_set(a, &env, "HOME", text_or(env_get(env, "HOME"), caller->home));
    env_set(a, &env, "USER", caller->name);
    env_set(a, &env, "LOGNAME", caller->name);
    return env;
}

static int
decide_main(struct arena *a, const struct request *request, const char *text)
{
    struct error error;
    struct json *answer = json_object(a);
    int status;
    const struct json *decision = decide(a, request, json_parse(a, text), &error, &status);
    json_put(a, answer, decision ? "decision" : "error", decision ? decision : json_string(a, error.text));
    return fd_puts(STDOUT_FILENO, json_render(a, answer)) ? status : 1;
}

int
main(int argc, char **argv)
{
    static struct arena arena;
    static struct rules rules;
    struct arena *a = &arena;
    struct error error;
    program_start();
    bundle_insist();
    mode_t mask = umask(022);
    strv args = strv_of(a, (const char *const *)argv + (argc > 0)), own = strv_of(a, (const char *const *)environ);
    long long uid = geteuid(), gid;
    if (uid == 0 && env_get(own, "SUDO_UID") && !text_number(env_get(own, "SUDO_UID"), &uid))
        return EXIT_USAGE;
    struct request request = { .door = "sudo", .caller = user_by_id(a, (uid_t)uid), .rules = &rules };
    if (geteuid() == 0 && *request.caller.name == '#' && uid != 0 && text_number(env_get(own, "SUDO_GID"), &gid))
        request.caller.gid = (gid_t)gid;
    request.env = caller_environment(a, &request.caller, own);
    rules_load(a, &rules);

    if (geteuid() == 0)
        recover_all(&rules.policy);

    const char *mode = args.n ? args.v[0] : "";
    if (text_eq(mode, "--tool") && (request.record_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 10)) > 0 &&
        dup2(STDERR_FILENO, STDOUT_FILENO) >= 0) {
        request.door = "tool";
        request.tool = true;
        args = strv_from(a, args, 1);
    }
    request.typed = strv_from(a, args, 1);
    if (args.n > 1 && text_eq(args.v[0], "--"))
        return run_plan(a, &request, &rules, mask);
    if (args.n == 1 && text_eq(mode, "--start"))
        return daemon_start(&rules.policy, &error) ? 0 : (say_text(error.text), EXIT_UNAVAILABLE);
    if (args.n == 1 && text_among(mode, "--lists --adopt"))
        return text_eq(mode, "--lists") ? apt_lists_main(a, &request) : adopt(a, &rules.policy);
    if (args.n == 2 && text_eq(mode, "--decide"))
        return decide_main(a, &request, args.v[1]);
    say("the runner is started by sudo and by pkgwicket. Type the install itself, such as `sudo apt-get install jq`.");
    return EXIT_USAGE;
}
