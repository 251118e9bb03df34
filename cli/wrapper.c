/* The second door: pip, npm and their like, found on PATH before the real ones. */
#include "cli/command.h"
#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/state/daemon.h"
#include "lib/state/layout.h"
#include "manager/npm/driver/config.h"
#include "manager/pip/grammar/grammar.h"
#include "registry/npm/names.h"
#include "registry/pypi/names.h"
#include "runner/job/manager.h"

#include <unistd.h>

/* The system-wide settings would send an exempt user's manager to the index, where sudo hides who they are. */
static int
run_exempt(struct arena *a, const struct request *request, struct step *step)
{
    struct job job = job_start(a, request, step);
    const char *upstream = policy_section(&request->rules->policy, &pypi_ecosystem)->upstream.url;
    if (step->ecosystem == &npm_ecosystem)
        npm_config_send_upstream(&job);
    else if (upstream && !env_get(job.env, step->frontend == &pip_frontend ? "PIP_INDEX_URL" : "UV_DEFAULT_INDEX") &&
             text_among(step->verb, "install download wheel pip*"))
        env_set(a, &job.env, step->frontend == &pip_frontend ? "PIP_INDEX_URL" : "UV_DEFAULT_INDEX", upstream);
    if (step->frontend == &pip_frontend && geteuid() != request->caller.uid && !env_get(job.env, "PIP_CONFIG_FILE"))
        env_set(a, &job.env, "PIP_CONFIG_FILE", "/dev/null");
    return manager_exec(&job);
}

/* pip-compile copies pip's index into what it writes, and that is the gate's address. */
static int
run_pip_compile(struct arena *a, const struct request *request)
{
    struct step step = { .program = STRV(a, request->typed.v[0]), .args = strv_from(a, request->typed, 1) };
    struct job job = job_start(a, request, &step);
    struct error ignored; /* pip's own error names the remedy */
    if (!strv_has(step.args, "--emit-index-url") && !strv_has(step.args, "--no-emit-index-url"))
        PUSH(a, step.args, "--no-emit-index-url");
    client_ask(a, &job.client, client_request(a, "status"), -1, 10, &ignored);
    return manager_exec(&job);
}

int
wrapper_main(struct arena *a, strv argv, strv env)
{
    static struct rules rules;
    struct error ignored; /* the verdict then says that no upstream is known */
    argv.v[0] = text_basename(argv.v[0]);
    rules_load(a, &rules);
    struct request request = {
        .door = "wrapper", .typed = argv, .caller = user_by_id(a, geteuid()), .env = env, .rules = &rules
    };
    const struct plan plan = plan_make(a, &(struct plan_world){ .rules = &rules }, argv);
    if (plan.verdict.reason == VERDICT_PASS)
        return run_pip_compile(a, &request);

    struct verdict v = plan.verdict;
    struct step *step = plan.steps.n ? step_copy(a, plan.steps.v[0]) : NULL;
    struct user person = rules.policy.exempt.n ? user_behind_sudo(a) : request.caller;
    if (plan_changes(&plan) && user_is_listed(&person, rules.policy.exempt)) {
        request.caller = person;
        return run_exempt(a, &request, step);
    }
    if (verdict_stops(v))
        return job_refuse(a, &request, &plan, v);
    if (plan_changes(&plan) && !policy_section(&rules.policy, step->ecosystem)->upstream.url &&
        spawn_quietly((struct spawn){ .argv = daemon_runner_argv(a, STRV(a, "--adopt")) }, 60, &ignored))
        rules_load(a, &rules);
    return job_run(a, &request, step);
}
