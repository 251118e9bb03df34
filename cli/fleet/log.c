#include "cli/api.h"
#include "cli/command.h"
#include "cli/fleet/records.h"
#include "lib/base/date.h"
#include "lib/base/json_read.h"
#include "lib/base/shell.h"
#include "lib/os/file.h"
#include "lib/state/log_file.h"

#include <stdlib.h>

enum { MAX_LAST = 1000000, MAX_SUMMARY = 100000 };

struct selection {
    const struct api_log_filter *filter;
    void (*visit)(void *, const struct json *);
    void *context;
    size_t matched, to_skip;
};

static bool
mentions(const struct json *record, const char *name)
{
    SCRATCH(scratch);
    const struct ecosystem *e = ecosystem_named(json_get_text(record, "ecosystem"));
    name = e ? e->name_normal(&scratch, name) : name;
    JSON_EACH (item, json_get(record, "installed"))
        if (text_eq(json_get_text(item, "name"), name))
            return true;
    return strv_has(json_get_strings(&scratch, record, "names"), name);
}

static void
select_record(void *context, const struct json *record)
{
    struct selection *s = context;
    const struct api_log_filter *f = s->filter;
    const struct {
        const char *key, *wanted;
    } fields[] = { { "user", f->user },           { "verdict", f->verdict }, { "reason", f->reason },
                   { "ecosystem", f->ecosystem }, { "run_id", f->run_id },   { "door", f->door } };
    for (size_t i = 0; i < COUNT(fields); i++)
        if (fields[i].wanted && !text_eq(json_get_text(record, fields[i].key), fields[i].wanted))
            return;
    if ((f->since && date_parse(json_get_text(record, "time")) < f->since) || (f->name && !mentions(record, f->name)))
        return;
    if (s->matched++ >= s->to_skip && s->visit)
        s->visit(s->context, record);
}

static bool
read_files(journal_files files, size_t first, size_t end, struct selection *s, struct api_failure *failure)
{
    for (size_t i = first; i < end; i++)
        if (file_exists(files.v[i].path) &&
            !records_read(&(struct records){ .visit = select_record, .context = s }, files.v[i].path, &failure->error))
            return false;
    return true;
}

/* For the last few, files are counted from the newest backwards, so the old ones are never read. */
bool
api_log(const struct api_log_filter *filter, void (*visit)(void *context, const struct json *record), void *context,
        struct api_failure *failure)
{
    SCRATCH(scratch);
    journal_files files;
    struct selection counted = { .filter = filter };
    failure->status = 1;
    if (!journal_list(&scratch, &files, &failure->error))
        return false;
    size_t first = filter->last ? files.n : 0;
    for (; first > 0 && counted.matched < filter->last; first--)
        if (!read_files(files, first - 1, first, &counted, failure))
            return false;
    return read_files(files, first, files.n,
                      &(struct selection){ filter, visit, context, 0,
                                           counted.matched > filter->last ? counted.matched - filter->last : 0 },
                      failure);
}

static const char *
field(const struct json *record, const char *key)
{
    return text_or(json_get_text(record, key), "-");
}

/* The command, or the cause where there is none. */
static const char *
description(struct arena *a, const struct json *record)
{
    strv typed = json_get_strings(a, record, "typed");
    strv shortened = json_get_strings(a, record, "shortened");
    const char *text = typed.n ? shell_join(a, typed) : field(record, "cause");
    if (!shortened.n)
        return text;
    return text_format(a, "%s  [shortened: %s]", text, strv_join(a, shortened, ", "));
}

static void
print_record(void *as_json, const struct json *record)
{
    SCRATCH(scratch);
    struct arena *a = &scratch;
    const char *outcome = json_get_text(record, "reason") ? field(record, "reason")
                          : json_get_bool(record, "ok")
                              ? "ok"
                              : text_format(a, "exit %lld", json_get_number(record, "status"));
    if (as_json)
        print_json(a, record);
    else
        print_line(a, "%-20s %-10s %-8s %-7s %-17s %6lld  %s", field(record, "time"), field(record, "user"),
                   field(record, "door"), field(record, "verdict"), outcome, json_get_number(record, "ms"),
                   description(a, record));
}

struct tally {
    const char *effect, *reason, *ecosystem, *what;
    long long count;
};

struct summary {
    struct arena *arena;
    struct table index;
    VEC(struct tally *) rows;
    long long requests, allowed, dropped;
};

static void
tally(struct summary *s, const char *effect, const struct json *about, const char *what)
{
    SCRATCH(scratch);
    struct arena *a = s->arena;
    const char *key =
        text_format(&scratch, "%s %s %s %s", effect, field(about, "reason"), field(about, "ecosystem"), what);
    struct tally *row = table_get(&s->index, key);
    if (!row && s->rows.n < MAX_SUMMARY) {
        *(row = NEW(a, struct tally)) =
            (struct tally){ effect, text_copy(a, field(about, "reason")), text_copy(a, field(about, "ecosystem")),
                            text_copy(a, what), 0 };
        table_put(a, &s->index, text_copy(a, key), row);
        PUSH(a, s->rows, row);
    }
    if (row)
        row->count++;
}

static void
summarize(void *context, const struct json *record)
{
    SCRATCH(scratch);
    struct summary *s = context;
    if (json_get(record, "dropped")) {
        s->dropped += json_get_number(record, "dropped");
        return;
    }
    s->requests++;
    s->allowed += !json_get_text(record, "reason");
    if (json_get_text(record, "reason"))
        tally(s, "stopped", record,
              text_format(&scratch, "%.200s", strv_join(&scratch, json_get_strings(&scratch, record, "names"), " ")));
    JSON_EACH (hold, json_get(record, "observed"))
        tally(s, "observed", hold, text_format(&scratch, "%s %s", field(hold, "name"), field(hold, "version")));
}

static int
by_count(const void *x, const void *y)
{
    const struct tally *p = *(struct tally *const *)x, *q = *(struct tally *const *)y;
    return p->count != q->count ? (p->count < q->count) - (p->count > q->count) : strcmp(p->what, q->what);
}

static void
print_summary(struct summary *s, bool as_json)
{
    struct arena *a = s->arena;
    struct json *result = json_object(a), *lists[] = { json_array(a), json_array(a) };
    if (s->rows.n)
        qsort(s->rows.v, s->rows.n, sizeof(struct tally *), by_count);
    if (!as_json)
        print_line(a, "%lld requests, %lld let through. \"observed\" is what mode = \"enforce\" would have stopped.",
                   s->requests, s->allowed);
    if (!as_json && s->dropped)
        print_line(a, "At least %lld more were dropped, as their users' quotas were used up.", s->dropped);
    EACH (each, s->rows) {
        const struct tally *row = *each;
        struct json *item = json_object(a);
        json_put_text(a, item, "reason", row->reason);
        json_put_text(a, item, "ecosystem", row->ecosystem);
        json_put_text(a, item, "what", row->what);
        json_put_number(a, item, "count", row->count);
        json_put(a, lists[*row->effect == 's'], NULL, item);
        if (!as_json)
            print_line(a, "%6lld  %-8s %-17s %-3s %s", row->count, row->effect, row->reason, row->ecosystem, row->what);
    }
    json_put_number(a, result, "requests", s->requests);
    json_put_number(a, result, "allowed", s->allowed);
    json_put_number(a, result, "dropped", s->dropped);
    json_put(a, result, "observed", lists[0]);
    json_put(a, result, "stopped", lists[1]);
    if (as_json)
        print_json(a, result);
}

static const char *
lowered(struct invocation *call, const char *option)
{
    return words_value(&call->words, option) ? text_lower(call->arena, words_value(&call->words, option)) : NULL;
}

static int
run(struct invocation *call)
{
    struct arena *a = call->arena;
    const struct words *w = &call->words;
    struct api_failure failure;
    if (words_flag(w, "flush"))
        return api_ask(a, client_request(a, "flush"), false, &failure) ? 0
                                                                       : command_fail(&failure.error, failure.status);

    struct api_log_filter filter = { words_value(w, "user"),
                                     lowered(call, "verdict"),
                                     lowered(call, "reason"),
                                     lowered(call, "ecosystem"),
                                     words_value(w, "name"),
                                     words_value(w, "run-id"),
                                     lowered(call, "door"),
                                     0,
                                     0 };
    const char *since = words_value(w, "since");
    long long last = 0;
    time_t ago;
    if (since && !(filter.since = duration_parse(since, &ago) ? time(NULL) - ago : date_parse(since)))
        return command_usage_error(call, "--since takes a day such as 2026-01-15, or a duration such as 2h.");
    if (words_value(w, "last") && (!text_number(words_value(w, "last"), &last) || last < 1 || last > MAX_LAST))
        return command_usage_error(call, "--last takes a number from 1 to %d.", MAX_LAST);
    if ((filter.verdict && !text_among(filter.verdict, "allow hold refuse pass")) ||
        (filter.ecosystem && !ecosystem_named(filter.ecosystem)))
        return command_usage_error(call,
                                   "the verdicts are allow, hold and refuse; the ecosystems are apt, pip and npm.");
    filter.last = (size_t)last;

    struct summary summary = { .arena = a };
    bool as_json = words_flag(w, "json"), summed = words_flag(w, "summary");
    if (!as_json && !summed)
        print_line(a, "TIME                 USER       DOOR     VERDICT OUTCOME               MS  COMMAND");
    if (!api_log(&filter, summed ? summarize : print_record, summed || as_json ? &summary : NULL, &failure))
        return command_fail(&failure.error, failure.status);
    if (summed)
        print_summary(&summary, as_json);
    return 0;
}

const struct command log_command = {
    "log",
    NULL,
    "Show what was asked, and what came of it.",
    "Shows the log, oldest first. With --json it prints the records themselves, one on each line.",
    { JSON_OPTION,
      { "last|n", "N", "Only the last N." },
      { "since", "WHEN", "Only since a day, or for a duration such as 2h." },
      { "user", "NAME", "Only this user's." },
      { "verdict", "WORD", "Only allow, hold or refuse." },
      { "reason", "WORD", "Only this reason, such as name-too-new." },
      { "ecosystem", "NAME", "Only apt, pip or npm." },
      { "name", "PACKAGE", "Only those that ask for, or install, this package." },
      { "run-id", "ID", "Only this run's." },
      { "door", "NAME", "Only sudo, wrapper, tool, index, apt-hook, decision or log." },
      { "summary", NULL, "Count what was stopped, and what observe mode would have stopped." },
      { "flush", NULL, "Wait until the collector at log.url has every record." } },
    .run = run
};
