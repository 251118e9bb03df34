/* `pkgwicket pending`, `approve`, `reject` and `revoke`. */
#include "cli/api.h"
#include "cli/command.h"
#include "lib/base/date.h"
#include "lib/base/json_read.h"
#include "lib/os/spawn.h"
#include "lib/state/daemon.h"

#include <stdio.h>
#include <unistd.h>

const struct json *
api_pending(struct arena *a, struct api_failure *failure)
{
    return json_get(api_ask(a, client_request(a, "pending"), false, failure), "pending");
}

const struct json *
api_decide(struct arena *a, const char *action, const char *id, time_t seconds, const char *why,
           struct api_failure *failure)
{
    struct json *asked = json_object(a);
    struct buf output = { .arena = a };
    json_put_text(a, asked, "action", action);
    json_put_text(a, asked, "id", text_format(a, "%.100s", id));
    json_put_number(a, asked, "seconds", seconds);
    json_put_text(a, asked, "why", why ? text_format(a, "%.1000s", why) : NULL);
    struct user person = user_behind_sudo(a);
    if (person.uid != geteuid())
        json_put_text(a, asked, "for", person.name);
    struct spawn runner = { .argv = daemon_runner_argv(a, STRV(a, "--decide", json_render(a, asked))),
                            .in = SPAWN_NULL,
                            .err = SPAWN_NULL };
    failure->status = spawn_capture(runner, 700, &output, &failure->error);
    const struct json *answer = json_parse(a, buf_text(&output));
    if (!answer)
        failure->status = EXIT_REFUSE;
    error_set(&failure->error, "%s",
              text_or(json_get_text(answer, "error"),
                      "only root decides on holds, or one of the policy's approvers who is in the group pkgwicket"));
    return json_get(answer, "decision");
}

static int
pending(struct invocation *call)
{
    struct arena *a = call->arena;
    struct api_failure failure;
    const struct json *list = api_pending(a, &failure);
    if (!list)
        return command_fail(&failure.error, failure.status);
    if (words_flag(&call->words, "json")) {
        print_json(a, list);
        return 0;
    }
    print_line(a, list->first ? "ID        USER        REASON           AGE       CLEARS      WHAT"
                              : "No hold is waiting.");
    JSON_EACH (entry, list) {
        struct subject s = subject_from_json(entry);
        print_line(a, "%-9s %-11s %-16s %-9s %-11s %s %s", text_or(json_get_text(entry, "id"), ""),
                   text_or(json_get_text(entry, "user"), ""), text_or(json_get_text(entry, "reason"), ""),
                   s.published ? text_replace(a, date_ago(a, s.published, time(NULL)), " ago", "") : "-",
                   s.clears ? date_day(a, s.clears) : "-", ecosystem_name(s.ecosystem), subject_words(a, &s));
        if (*text_or(json_get_text(entry, "command"), ""))
            print_line(a, "          asked %s: %s", date_ago(a, date_parse(json_get_text(entry, "asked")), time(NULL)),
                       json_get_text(entry, "command"));
    }
    return 0;
}

static int
decide_each(struct invocation *call, time_t seconds)
{
    struct arena *a = call->arena;
    const char *action = call->command->name;
    int status = 0;
    EACH (id, call->words.operands) {
        struct api_failure failure;
        const struct json *d = api_decide(a, action, *id, seconds, words_value(&call->words, "why"), &failure);
        struct subject s = subject_from_json(d);
        const char *pin = json_get_text(d, "pin"), *until = json_get_text(d, "until");
        if (!d)
            status = command_fail(&failure.error, failure.status);
        else if (words_flag(&call->words, "json"))
            print_json(a, d);
        else
            print_line(a, "%s %s: %s %s%s%s%s%s", text_eq(action, "revoke") ? "revoked" : json_get_text(d, "decision"),
                       json_get_text(d, "id"), ecosystem_name(s.ecosystem), subject_words(a, &s), pin ? " at " : "",
                       text_or(pin, ""), until ? ", until " : "", text_or(until, ""));
    }
    return status;
}

static int
decide(struct invocation *call)
{
    return decide_each(call, 0);
}

static int
approve(struct invocation *call)
{
    const char *period = words_value(&call->words, "for");
    time_t seconds = 0;
    decisionv decisions = { 0 };
    struct error error;
    if (words_flag(&call->words, "export") == (call->words.operands.n > 0))
        return command_usage_error(call, "approve takes a hold's id, or --export.");
    if (period && (!duration_parse(period, &seconds) || !seconds))
        return command_usage_error(call, "--for takes a number with a unit, such as 7d or 36h.");
    if (call->words.operands.n)
        return decide_each(call, seconds);
    if (!rules_load_decisions(call->arena, &decisions, &error))
        return command_fail(&error, EXIT_POLICY);
    return fputs(decisions_export(call->arena, decisions, time(NULL)), stdout) < 0;
}

const struct command pending_command = { "pending",
                                         NULL,
                                         "List the holds that wait for a person.",
                                         "Lists each hold once: its id, who asked first and with what command, why it "
                                         "is held, how old the package is, and the day on which it clears by itself.",
                                         { JSON_OPTION },
                                         .run = pending };

const struct command approve_command = {
    "approve",
    "ID...",
    "Let a held package through.",
    "Lets exactly what was held through, at every door: that release, with the dependencies that it pins to releases "
    "of its own day; or that file's content; "
    "or the commit or content that the repository or URL has now. Another index is never approved by id.\n\nOnly root "
    "decides, and the policy's approvers.",
    { JSON_OPTION,
      { "for", "DURATION", "Let the approval end after, say, 7d." },
      { "export", NULL, "Print the approvals as a policy file, for the next image." } },
    0,
    ANY_NUMBER,
    .run = approve
};

const struct command reject_command = {
    "reject",
    "ID...",
    "Refuse a held package for good.",
    "Later tries are refused as denied, and say who rejected it and why. That stays so when the package has grown old.",
    { JSON_OPTION, { "why", "TEXT", "What the agent is told." } },
    1,
    ANY_NUMBER,
    .run = decide
};

const struct command revoke_command = { "revoke",
                                        "ID...",
                                        "Take back an approval or a rejection.",
                                        "The package is judged as before. What has been installed stays.",
                                        { JSON_OPTION },
                                        1,
                                        ANY_NUMBER,
                                        .run = decide };
