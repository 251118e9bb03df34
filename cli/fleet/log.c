/* `pkgwicket log`. */
#include "cli/api.h"
#include "cli/command.h"
#include "cli/fleet/log_summary.h"
#include "cli/fleet/records.h"
#include "cli/wording.h"
#include "lib/base/shell.h"

enum { MAX_LAST = 1000000 };

/* The command, or the cause where there is none. */
static const char *
description(struct arena *a, const struct json *record)
{
    const char *text = records_shown(record, "cause");
    strv typed = json_get_strings(a, record, "typed");
    if (typed.n > 0)
        text = shell_join(a, typed);

    strv shortened = json_get_strings(a, record, "shortened");
    if (shortened.n == 0)
        return text;
    return text_format(a, "%s  [shortened: %s]", text, strv_join(a, shortened, ", "));
}

static const char *
outcome(struct arena *a, const struct json *record)
{
    const char *reason = json_get_text(record, "reason");
    if (reason)
        return reason;
    if (json_get_bool(record, "ok"))
        return "ok";
    return text_format(a, "exit %lld", json_get_number(record, "status"));
}

static void
print_as_row(__attribute__((unused)) void *context, const struct json *record)
{
    SCRATCH(scratch);
    print_line(&scratch, "%-20s %-10s %-8s %-7s %-17s %6lld  %s", records_shown(record, "time"),
               records_shown(record, "user"), records_shown(record, "door"), records_shown(record, "verdict"),
               outcome(&scratch, record), json_get_number(record, "ms"), description(&scratch, record));
}

static void
print_as_json(__attribute__((unused)) void *context, const struct json *record)
{
    SCRATCH(scratch);
    print_json(&scratch, record);
}

static int
show_records(struct invocation *call, const struct api_log_filter *filter)
{
    void (*print)(void *, const struct json *) = print_as_json;
    if (!words_flag(&call->words, "json")) {
        print_line(call->arena, "TIME                 USER       DOOR     VERDICT OUTCOME               MS  COMMAND");
        print = print_as_row;
    }

    struct api_failure failure;
    if (!api_log(filter, print, NULL, &failure))
        return command_fail(&failure.error, failure.status);
    return 0;
}

static void
add_to_summary(void *summary, const struct json *record)
{
    log_summary_add(summary, record);
}

static int
show_summary(struct invocation *call, const struct api_log_filter *filter)
{
    struct log_summary summary = { .arena = call->arena };
    struct api_failure failure;
    if (!api_log(filter, add_to_summary, &summary, &failure))
        return command_fail(&failure.error, failure.status);

    if (words_flag(&call->words, "json"))
        print_json(call->arena, log_summary_to_json(&summary));
    else
        log_summary_print(&summary);
    return 0;
}

static int
flush(struct arena *a)
{
    struct api_failure failure;
    if (!api_ask(a, client_request(a, "flush"), false, &failure))
        return command_fail(&failure.error, failure.status);
    return 0;
}

static const char *
lowered_value(struct invocation *call, const char *option)
{
    const char *value = words_value(&call->words, option);
    if (!value)
        return NULL;
    return text_lower(call->arena, value);
}

static bool
parse_last(const char *text, size_t *last)
{
    long long number;
    if (!text_number(text, &number))
        return false;
    *last = (size_t)number;
    return number >= 1 && number <= MAX_LAST;
}

static bool
read_filter(struct invocation *call, struct api_log_filter *filter, struct error *error)
{
    *filter = (struct api_log_filter){
        .user = words_value(&call->words, "user"),
        .verdict = lowered_value(call, "verdict"),
        .reason = lowered_value(call, "reason"),
        .ecosystem = lowered_value(call, "ecosystem"),
        .name = words_value(&call->words, "name"),
        .run_id = words_value(&call->words, "run-id"),
        .entry_point = lowered_value(call, "door"),
    };

    const char *since = words_value(&call->words, "since");
    if (since) {
        filter->since = api_log_since(since);
        if (filter->since == 0)
            return FAIL(error, "--since takes a day such as 2026-01-15, or a duration such as 2h");
    }

    const char *last = words_value(&call->words, "last");
    if (last && !parse_last(last, &filter->last))
        return FAIL(error, "--last takes a number from 1 to %d", MAX_LAST);

    bool unknown_verdict = filter->verdict && !text_among(filter->verdict, API_LOG_VERDICTS);
    bool unknown_ecosystem = filter->ecosystem && !ecosystem_named(filter->ecosystem);
    if (unknown_verdict || unknown_ecosystem)
        return FAIL(error, "the verdicts are allow, hold, refuse, unjudged and pass; the ecosystems are %s",
                    wording_expand(call->arena, WORDING_ALL_ECOSYSTEMS));
    return true;
}

static int
run(struct invocation *call)
{
    if (words_flag(&call->words, "flush"))
        return flush(call->arena);

    struct api_log_filter filter;
    struct error error;
    if (!read_filter(call, &filter, &error))
        return command_usage_error(call, "%s.", error.text);

    if (words_flag(&call->words, "summary"))
        return show_summary(call, &filter);
    return show_records(call, &filter);
}

const struct command log_command = {
    .name = "log",
    .summary = "Show what was asked, and what came of it.",
    .description = "Shows the log, oldest first. With --json it prints the records themselves, one on each line.",
    .options = { JSON_OPTION,
                 { "last|n", "N", "Only the last N." },
                 { "since", "WHEN", "Only since a day, or for a duration such as 2h." },
                 { "user", "NAME", "Only this user's." },
                 { "verdict", "WORD", "Only allow, hold, refuse, unjudged, or pass: what is no install." },
                 { "reason", "WORD", "Only this reason, such as name-too-new." },
                 { "ecosystem", "NAME", "Only " WORDING_ANY_ECOSYSTEM "." },
                 { "name", "PACKAGE", "Only those that ask for, install, remove or stop this package." },
                 { "run-id", "ID", "Only this run's." },
                 { "door", "NAME", "Only " WORDING_ENTRY_POINTS "." },
                 { "summary", NULL, "Count the stops and the fallbacks, and those that observe mode has waived." },
                 { "flush", NULL, "Wait until the collector at log.url has every record." } },
    .run = run,
};
