#include "cli/api.h"
#include "cli/command.h"
#include "lib/base/shell.h"
#include "lib/base/url.h"
#include "lib/command/machine.h"
#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/system.h"
#include "runner/flow.h"

#include <unistd.h>

static const struct option_row sudo_options[] = {
    { OPTION_KEEP, "user|u= group|g= shell|s login|i chdir|D= prompt|p= close-from|C= command-timeout|T= role|r= "
                   "type|t= preserve-env|E set-home|H non-interactive|n stdin|S askpass|A bell|B background|b "
                   "preserve-groups|P reset-timestamp|k no-update|N" },
    { 0 },
};

/* Any other option, or another user than root, makes the command sudoers' business alone. */
static bool
asks_for_root(const struct words *sudo)
{
    EACH (given, sudo->options) {
        if (given->option.unknown && !text_eq(given->option.name, "preserve-env"))
            return false;
        if (text_eq(given->option.name, "user") && !text_among(given->value, "root #0"))
            return false;
    }
    return !words_last(sudo, "group") || words_last(sudo, "user");
}

static bool
starts_with_variable(strv operands)
{
    return operands.n > 1 && strchr(operands.v[0], '=') && *operands.v[0] != '/';
}

/* Takes sudo and its options off WORDS. Variables may stand among those, and stay. False if the gate is not asked. */
static bool
strip_sudo(struct arena *a, strv *words)
{
    const struct getopt_style style = { sudo_options, .ends_options = words_at_operand };
    strv rest = strv_from(a, *words, 1);
    *words = (strv){ 0 };
    for (;;) {
        struct words sudo;
        if (verdict_stops(words_getopt(a, &style, rest, &sudo)) || !asks_for_root(&sudo))
            return false;
        if (!starts_with_variable(sudo.operands)) {
            strv_extend(a, words, sudo.operands);
            return true;
        }
        PUSH(a, *words, sudo.operands.v[0]);
        rest = strv_from(a, sudo.operands, 1);
    }
}

static struct plan
plan_for(struct arena *a, const struct request *request, bool offline)
{
    strv words = request->typed;
    bool sudo = words.n > 0 && text_eq(text_basename(words.v[0]), "sudo");
    if (sudo && !strip_sudo(a, &words))
        return (struct plan){ .verdict = PASS };

    const struct caller_ids caller = { request->caller.uid, request->caller.gid };
    struct plan_world world = machine_world(sudo, request->rules, caller);
    if (offline)
        world.machine_program = machine_program_by_name;
    return plan_make(a, &world, words);
}

struct outcome {
    verdictv stops;
    struct json *packages, *run;
    bool elevated;
};

static const char *
expected_version(installedv expected, const char *name)
{
    const char *version = NULL;
    EACH (each, expected)
        if (text_eq(each->name, name))
            version = each->version;
    return version;
}

static void
add_forecast(struct arena *a, struct outcome *o, struct flow_forecast forecast)
{
    EACH (stop, forecast.stops)
        verdicts_add(a, &o->stops, *stop);
    EACH (package, forecast.step->packages) {
        struct json *item = json_object(a);
        json_put_text(a, item, "name", package->name ? package->name : url_redact(a, package->source));
        json_put_text(a, item, "spec", url_redact(a, package->typed));
        json_put_text(a, item, "version", expected_version(forecast.expected, package->name));
        json_put(a, o->packages, NULL, item);
    }
    if (forecast.step->elevated)
        o->elevated = true;
    if (o->stops.n == 0 && forecast.step->frontend)
        json_put(a, o->run, NULL, json_strings(a, step_argv(a, forecast.step)));
}

static struct flow_forecast
forecast_step(struct arena *a, const struct request *request, const struct step *step, bool offline)
{
    if (step->action == ACTION_OTHER)
        return (struct flow_forecast){ .step = step };
    if (offline)
        return (struct flow_forecast){ .step = step, .stops = step_offline_holds(a, step, &request->rules->policy) };
    return flow_check(a, request, step);
}

static struct outcome
judge_steps(struct arena *a, const struct request *request, const struct plan *plan, bool offline)
{
    struct outcome o = { .packages = json_array(a), .run = json_array(a) };
    verdicts_add(a, &o.stops, plan->verdict);
    EACH (step, plan->steps) {
        if (verdict_stops(plan->verdict))
            add_forecast(a, &o, (struct flow_forecast){ .step = *step });
        else
            add_forecast(a, &o, forecast_step(a, request, *step, offline));
    }
    return o;
}

const struct json *
api_check(struct arena *a, const struct api_check *check, int *status)
{
    struct rules *rules = NEW(a, struct rules);
    if (check->policy_directory)
        rules_load_draft(a, check->policy_directory, rules);
    else
        rules_load(a, rules);
    const struct request request = { .entry_point = "check",
                                     .typed = check->words,
                                     .caller = user_by_id(a, geteuid()),
                                     .env = check->env,
                                     .rules = rules,
                                     .dry = true };
    const struct plan plan = plan_for(a, &request, check->offline);
    struct outcome o = judge_steps(a, &request, &plan, check->offline);

    struct verdict v = plan.verdict;
    const char *message = verdict_render(a, v, NULL);
    if (o.stops.n > 0) {
        v = verdicts_gravest(o.stops);
        message = verdicts_render(a, o.stops, rules->policy.hold_hint);
        o.run = json_array(a);
    }
    *status = verdict_exit_code(v);

    struct json *result = json_object(a);
    json_put_text(a, result, "verdict", verdict_word(v));
    json_put_text(a, result, "reason", verdict_reason_word(v));
    json_put_text(a, result, "message", message);
    json_put_text(a, result, "hold", check->offline ? NULL : verdict_id(a, v));
    json_put_text(a, result, "ecosystem", ecosystem_name(plan_ecosystem(&plan)));
    json_put(a, result, "packages", o.packages);
    json_put_bool(a, result, "elevated", o.elevated);
    json_put(a, result, "run", o.run);
    return result;
}

static int
run(struct invocation *call)
{
    struct arena *a = call->arena;
    const struct api_check check = { call->words.operands, call->env, words_flag(&call->words, "offline"),
                                     words_value(&call->words, "policy") };
    if (check.policy_directory && (!check.offline || !file_is_directory(check.policy_directory)))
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
