/* `pkgwicket approve`, `reject` and `revoke`. */
#include "cli/api.h"
#include "cli/command.h"
#include "lib/base/date.h"
#include "lib/base/json_read.h"
#include "lib/os/spawn.h"
#include "lib/state/daemon.h"
#include "lib/state/gate_clock.h"
#include "lib/state/run_id.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* An approval may have to fetch what it pins. */
enum { DECIDE_TIMEOUT_SECONDS = 700 };

static const char *const action_words[] = {
    [API_APPROVE] = "approve",
    [API_REJECT] = "reject",
    [API_REVOKE] = "revoke",
};

bool
api_parse_period(const char *text, time_t *seconds)
{
    if (!duration_parse(text, seconds))
        return false;
    return *seconds != 0;
}

static const struct json *
request_to_json(struct arena *a, const struct api_decision *decision)
{
    const char *why = NULL;
    if (decision->why)
        why = text_format(a, "%.1000s", decision->why);

    struct json *request = json_object(a);
    json_put_text(a, request, "action", action_words[decision->action]);
    json_put_text(a, request, "id", text_format(a, "%.100s", decision->id));
    json_put_number(a, request, "seconds", decision->seconds);
    json_put_text(a, request, "why", why);
    if (run_id_valid(getenv(RUN_ID_VARIABLE)))
        json_put_text(a, request, "run_id", getenv(RUN_ID_VARIABLE));

    struct user person = user_behind_sudo(a);
    if (person.uid != geteuid())
        json_put_text(a, request, "for", person.name);
    return request;
}

const struct json *
api_decide(struct arena *a, const struct api_decision *decision, struct api_failure *failure)
{
    const char *request = json_render(a, request_to_json(a, decision));
    struct spawn runner = {
        .argv = daemon_runner_argv(a, STRV(a, "--decide", request)),
        .in = SPAWN_NULL,
        .err = SPAWN_NULL,
    };
    struct buf output = { .arena = a };
    failure->status = spawn_capture(runner, DECIDE_TIMEOUT_SECONDS, &output, &failure->error);

    /* Without an answer, sudo has not let the caller reach the runner. */
    const struct json *answer = json_parse(a, buf_text(&output));
    if (!answer)
        failure->status = EXIT_REFUSE;
    error_set(&failure->error, "%s",
              text_or(json_get_text(answer, "error"),
                      "only root decides on holds, or one of the policy's approvers who is in the group pkgwicket"));
    return json_get(answer, "decision");
}

static void
print_decision(struct arena *a, enum api_action action, const struct json *decided)
{
    const char *verb = json_get_text(decided, "decision");
    if (action == API_REVOKE)
        verb = "revoked";
    struct subject subject = subject_from_json(decided);
    struct buf line = { .arena = a };
    buf_printf(&line, "%s %s: %s %s", verb, json_get_text(decided, "id"), ecosystem_name(subject.ecosystem),
               subject_words(a, &subject));

    const char *pin = json_get_text(decided, "pin");
    if (pin)
        buf_printf(&line, " at %s", pin);
    const char *until = json_get_text(decided, "until");
    if (until)
        buf_printf(&line, ", until %s", until);
    print_line(a, "%s", buf_text(&line));
}

/* One failure does not stop the rest. The status is that of the last. */
static int
decide_each(struct invocation *call, enum api_action action, time_t seconds)
{
    struct arena *a = call->arena;
    struct api_decision decision = { .action = action, .seconds = seconds, .why = words_value(&call->words, "why") };
    int status = 0;
    EACH (id, call->words.operands) {
        decision.id = *id;
        struct api_failure failure;
        const struct json *decided = api_decide(a, &decision, &failure);
        if (!decided)
            status = command_fail(&failure.error, failure.status);
        else if (words_flag(&call->words, "json"))
            print_json(a, decided);
        else
            print_decision(a, action, decided);
    }
    return status;
}

static int
export_approvals(struct arena *a)
{
    decisionv decisions = { 0 };
    struct error error;
    if (!rules_load_decisions(a, &decisions, &error))
        return command_fail(&error, EXIT_POLICY);
    if (fputs(decisions_export(a, decisions, gate_clock_now()), stdout) < 0)
        return EXIT_FAILURE;
    return 0;
}

static int
run_approve(struct invocation *call)
{
    bool exports = words_flag(&call->words, "export");
    bool has_ids = call->words.operands.n > 0;
    if (exports == has_ids)
        return command_usage_error(call, "approve takes a hold's id, or --export.");

    const char *period = words_value(&call->words, "for");
    time_t seconds = 0;
    if (period && !api_parse_period(period, &seconds))
        return command_usage_error(call, "--for takes a number with a unit, such as 7d or 36h.");

    if (exports)
        return export_approvals(call->arena);
    return decide_each(call, API_APPROVE, seconds);
}

static int
run_reject(struct invocation *call)
{
    return decide_each(call, API_REJECT, 0);
}

static int
run_revoke(struct invocation *call)
{
    return decide_each(call, API_REVOKE, 0);
}

const struct command approve_command = {
    .name = "approve",
    .operands = "ID...",
    .summary = "Let a held package through.",
    .description = "Lets exactly what was held through, at every door: that release, with the dependencies that it "
                   "pins to releases of its own day; or that file's content; or the commit or content that the "
                   "repository or URL has now. Another index is never approved by id.\n\n"
                   "Only root decides, and the policy's approvers.",
    .options = { JSON_OPTION,
                 { "for", "DURATION", "Let the approval end after, say, 7d." },
                 { "why", "TEXT", "The reason, for the log." },
                 { "export", NULL, "Print the approvals and rejections as a policy file, for the next image." } },
    .most = ANY_NUMBER,
    .run = run_approve,
};

const struct command reject_command = {
    .name = "reject",
    .operands = "ID...",
    .summary = "Refuse a held package for good.",
    .description = "Later tries are refused as denied, and say who rejected it and why. That stays so when the package "
                   "has grown old.",
    .options = { JSON_OPTION, { "why", "TEXT", "What the agent is told." } },
    .least = 1,
    .most = ANY_NUMBER,
    .run = run_reject,
};

const struct command revoke_command = {
    .name = "revoke",
    .operands = "ID...",
    .summary = "Take back an approval or a rejection.",
    .description = "The package is judged as before. What has been installed stays.",
    .options = { JSON_OPTION },
    .least = 1,
    .most = ANY_NUMBER,
    .run = run_revoke,
};
