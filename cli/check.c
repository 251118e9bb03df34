#include "cli/api.h"
#include "cli/command.h"
#include "lib/base/shell.h"
#include "lib/base/url.h"
#include "lib/command/machine.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/system.h"
#include "runner/job/job.h"

#include <unistd.h>

/* Takes sudo and its options off WORDS. False if they make the command sudoers' business alone. */
static bool
read_sudo(struct arena *a, strv *words)
{
    static const struct option_row options[] = {
        { OPTION_KEEP,
          "user|u= group|g= shell|s login|i chdir|D= prompt|p= close-from|C= command-timeout|T= role|r= type|t= "
          "preserve-env|E set-home|H "
          "non-interactive|n stdin|S askpass|A bell|B background|b preserve-groups|P reset-timestamp|k no-update|N" },
        { 0 }
    };
    struct words sudo;
    strv rest = strv_from(a, *words, 1), assignments = { 0 };
    bool gated = true;
    for (bool more = true; more;) { /* variables may stand among the options */
        gated &=
            !verdict_stops(words_getopt(a, &(struct getopt_style){ options, false, words_at_operand }, rest, &sudo));
        EACH (given, sudo.options)
            gated &= (!given->option.unknown || text_eq(given->option.name, "preserve-env")) &&
                     (!text_eq(given->option.name, "user") || text_among(given->value, "root #0"));
        gated &= !words_last(&sudo, "group") || words_last(&sudo, "user");
        more = sudo.operands.n > 1 && strchr(sudo.operands.v[0], '=') && *sudo.operands.v[0] != '/';
        if (more)
            PUSH(a, assignments, sudo.operands.v[0]);
        rest = strv_from(a, sudo.operands, more);
    }
    strv_extend(a, &assignments, rest);
    *words = assignments;
    return gated;
}

struct outcome {
    verdictv stops;
    struct json *packages, *run;
    bool elevated;
};

static void
describe(struct arena *a, struct outcome *o, const struct step *step, installedv expected)
{
    EACH (package, step->packages) {
        struct json *item = json_object(a);
        const char *version = NULL;
        EACH (each, expected)
            version = text_eq(each->name, package->name) ? each->version : version;
        json_put_text(a, item, "name", package->name ? package->name : url_redact(a, package->source));
        json_put_text(a, item, "spec", url_redact(a, package->typed));
        json_put_text(a, item, "version", version);
        json_put(a, o->packages, NULL, item);
    }
    o->elevated |= step->elevated;
    if (!o->stops.n)
        json_put(a, o->run, NULL, json_strings(a, step_argv(a, step)));
}

static void
judge_steps(struct arena *a, const struct request *request, bool offline, const struct plan *plan, struct outcome *o)
{
    bool refused = o->stops.n;
    EACH (each, plan->steps) {
        struct step *step = step_copy(a, *each);
        installedv expected = { 0 };
        verdictv stops = { 0 };
        if (!refused && step->action != ACTION_OTHER)
            stops =
                offline ? step_offline_holds(a, step, &request->rules->policy) : job_check(a, request, step, &expected);
        EACH (stop, stops)
            verdicts_add(a, &o->stops, *stop);
        describe(a, o, step, expected);
    }
}

const struct json *
api_check(struct arena *a, const struct api_check *check, int *status)
{
    struct rules *rules = NEW(a, struct rules);
    if (check->policy_folder)
        rules_load_draft(a, check->policy_folder, rules);
    else
        rules_load(a, rules);
    struct request request = { .door = "check",
                               .typed = check->words,
                               .caller = user_by_id(a, geteuid()),
                               .env = check->env,
                               .rules = rules,
                               .dry = true };
    strv words = check->words;
    bool sudo = words.n && text_eq(text_basename(words.v[0]), "sudo");
    struct plan_world world = machine_world(sudo, rules, (struct caller_ids){ request.caller.uid, request.caller.gid });
    if (check->offline)
        world.machine_program = machine_program_by_name;

    struct plan plan = { .verdict = PASS };
    if (!sudo || read_sudo(a, &words))
        plan = plan_make(a, &world, words);
    struct verdict v = plan.verdict;
    struct outcome o = { .packages = json_array(a), .run = json_array(a) };
    verdicts_add(a, &o.stops, v);
    judge_steps(a, &request, check->offline, &plan, &o);
    v = o.stops.n ? verdicts_gravest(o.stops) : v;

    struct json *result = json_object(a);
    json_put_text(a, result, "verdict", verdict_word(v));
    json_put_text(a, result, "reason", verdict_reason_word(v));
    json_put_text(a, result, "message",
                  o.stops.n ? verdicts_render(a, o.stops, rules->policy.hold_hint) : verdict_render(a, v, NULL));
    json_put_text(a, result, "hold", check->offline ? NULL : verdict_id(a, v));
    json_put_text(a, result, "ecosystem", plan.steps.n ? ecosystem_name(plan.steps.v[0]->ecosystem) : NULL);
    json_put(a, result, "packages", o.packages);
    json_put_bool(a, result, "elevated", o.elevated);
    json_put(a, result, "run", o.stops.n ? json_array(a) : o.run);
    *status = verdict_exit_code(v);
    return result;
}

static int
run(struct invocation *call)
{
    struct arena *a = call->arena;
    const struct api_check check = { call->words.operands, call->env, words_flag(&call->words, "offline"),
                                     words_value(&call->words, "policy") };
    if (check.policy_folder && (!check.offline || !file_is_folder(check.policy_folder)))
        return command_usage_error(call, "--policy takes a folder, and goes with --offline.");
    int status;
    const struct json *result = api_check(a, &check, &status);
    if (words_flag(&call->words, "json")) {
        print_json(a, result);
    } else if (status) {
        say_text(json_get_text(result, "message"));
    } else {
        print_line(a, "%s", json_get_text(result, "verdict"));
        JSON_EACH (argv, json_get(result, "run"))
            print_line(a, "  %s: %s", json_get_bool(result, "elevated") ? "as root" : "with your own rights",
                       shell_join(a, json_to_strings(a, argv)));
    }
    return status;
}

const struct command check_command = {
    "check",
    "-- COMMAND...",
    "Judge a command, and run nothing.",
    "Gives the verdict that COMMAND would get, and exits with its status. A leading sudo means: as the plugin would "
    "for a member of the group pkgwicket.\n\n"
    "The JSON object has verdict, reason, message, hold (the id, if there is one), ecosystem, packages (each with "
    "name, spec and version), elevated, and run: the managers' argvs, in order.",
    { JSON_OPTION,
      { "offline", NULL, "Apply only the grammar and the policy's lists. Needs neither service nor registry." },
      { "policy", "FOLDER", "With --offline: try the policy files in FOLDER in the place of the machine's." } },
    1,
    ANY_NUMBER,
    .takes_command = true,
    .run = run
};
