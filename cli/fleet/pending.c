/* `pkgwicket pending`. */
#include "cli/api.h"
#include "cli/command.h"
#include "lib/base/date.h"
#include "lib/state/gate_clock.h"

const struct json *
api_pending(struct arena *a, struct api_failure *failure)
{
    const struct json *answer = api_ask(a, client_request(a, "pending"), false, failure);
    return json_get(answer, "pending");
}

static const char *
text_member(const struct json *hold, const char *key)
{
    return text_or(json_get_text(hold, key), "");
}

static void
print_hold(struct arena *a, const struct json *hold, time_t now)
{
    struct subject subject = subject_from_json(hold);
    const char *age = "-";
    if (subject.published != 0)
        age = text_replace(a, date_ago(a, subject.published, now), " ago", "");
    const char *clears = "-";
    if (subject.clears != 0)
        clears = date_day(a, subject.clears);
    print_line(a, "%-9s %-11s %-16s %-9s %-11s %s %s", text_member(hold, "id"), text_member(hold, "user"),
               text_member(hold, "reason"), age, clears, ecosystem_name(subject.ecosystem), subject_words(a, &subject));

    const char *command = text_member(hold, "command");
    if (text_eq(command, ""))
        return;
    time_t asked = date_parse(json_get_text(hold, "asked"));
    print_line(a, "          asked %s: %s", date_ago(a, asked, now), command);
}

static void
print_holds(struct arena *a, const struct json *holds)
{
    if (!json_first(holds)) {
        print_line(a, "No hold is waiting.");
        return;
    }
    print_line(a, "ID        USER        REASON           AGE       CLEARS      WHAT");
    JSON_EACH (hold, holds)
        print_hold(a, hold, gate_clock_now());
}

static int
run(struct invocation *call)
{
    struct api_failure failure;
    const struct json *holds = api_pending(call->arena, &failure);
    if (!holds)
        return command_fail(&failure.error, failure.status);

    if (words_flag(&call->words, "json"))
        print_json(call->arena, holds);
    else
        print_holds(call->arena, holds);
    return 0;
}

const struct command pending_command = {
    .name = "pending",
    .summary = "List the holds that wait for a person.",
    .description = "Lists each hold once: its id, who asked first and with what command, why it is held, how old the "
                   "package is, and the day on which it clears by itself.",
    .options = { JSON_OPTION },
    .run = run,
};
