#include "cli/fleet/log_summary.h"

#include "cli/command.h"
#include "cli/fleet/records.h"

#include <stdlib.h>

enum { MAX_TALLIES = 100000 };

enum effect { EFFECT_OBSERVED, EFFECT_STOPPED };

static const char *const effect_words[] = { [EFFECT_OBSERVED] = "observed", [EFFECT_STOPPED] = "stopped" };

struct log_tally {
    enum effect effect;
    const char *reason;
    const char *ecosystem;
    const char *what;
    long long count;
};

/* ABOUT is a record or a hold. */
static void
count(struct log_summary *s, enum effect effect, const struct json *about, const char *what)
{
    SCRATCH(scratch);
    const char *reason = records_shown(about, "reason");
    const char *ecosystem = records_shown(about, "ecosystem");
    const char *key = text_format(&scratch, "%s %s %s %s", effect_words[effect], reason, ecosystem, what);
    struct log_tally *tally = table_get(&s->by_key, key);
    if (tally) {
        tally->count++;
        return;
    }
    if (s->tallies.n == MAX_TALLIES)
        return;

    struct arena *a = s->arena;
    tally = NEW(a, struct log_tally);
    *tally = (struct log_tally){
        .effect = effect,
        .reason = text_copy(a, reason),
        .ecosystem = text_copy(a, ecosystem),
        .what = text_copy(a, what),
        .count = 1,
    };
    table_put(a, &s->by_key, text_copy(a, key), tally);
    PUSH(a, s->tallies, tally);
}

void
log_summary_add(struct log_summary *s, const struct json *record)
{
    SCRATCH(scratch);
    if (json_get(record, "dropped")) {
        s->dropped += json_get_number(record, "dropped");
        return;
    }

    s->requests++;
    if (json_get_text(record, "reason")) {
        const char *names = strv_join(&scratch, json_get_strings(&scratch, record, "names"), " ");
        count(s, EFFECT_STOPPED, record, text_format(&scratch, "%.200s", names));
    } else {
        s->allowed++;
    }

    JSON_EACH (hold, json_get(record, "observed")) {
        const char *what = text_format(&scratch, "%s %s", records_shown(hold, "name"), records_shown(hold, "version"));
        count(s, EFFECT_OBSERVED, hold, what);
    }
}

static int
by_count(const void *x, const void *y)
{
    const struct log_tally *p = *(struct log_tally *const *)x;
    const struct log_tally *q = *(struct log_tally *const *)y;
    if (p->count > q->count)
        return -1;
    if (p->count < q->count)
        return 1;
    return strcmp(p->what, q->what);
}

static void
sort_tallies(struct log_summary *s)
{
    if (s->tallies.n > 0)
        qsort(s->tallies.v, s->tallies.n, sizeof(struct log_tally *), by_count);
}

static const struct json *
tallies_to_json(const struct log_summary *s, enum effect effect)
{
    struct arena *a = s->arena;
    struct json *list = json_array(a);
    EACH (each, s->tallies) {
        const struct log_tally *tally = *each;
        if (tally->effect != effect)
            continue;
        struct json *item = json_object(a);
        json_put_text(a, item, "reason", tally->reason);
        json_put_text(a, item, "ecosystem", tally->ecosystem);
        json_put_text(a, item, "what", tally->what);
        json_put_number(a, item, "count", tally->count);
        json_put(a, list, NULL, item);
    }
    return list;
}

const struct json *
log_summary_to_json(struct log_summary *s)
{
    struct arena *a = s->arena;
    sort_tallies(s);

    struct json *result = json_object(a);
    json_put_number(a, result, "requests", s->requests);
    json_put_number(a, result, "allowed", s->allowed);
    json_put_number(a, result, "dropped", s->dropped);
    json_put(a, result, "observed", tallies_to_json(s, EFFECT_OBSERVED));
    json_put(a, result, "stopped", tallies_to_json(s, EFFECT_STOPPED));
    return result;
}

void
log_summary_print(struct log_summary *s)
{
    struct arena *a = s->arena;
    sort_tallies(s);

    print_line(a, "%lld requests, %lld let through. \"observed\" is what mode = \"enforce\" would have stopped.",
               s->requests, s->allowed);
    if (s->dropped != 0)
        print_line(a, "At least %lld more were dropped, as their users' quotas were used up.", s->dropped);
    EACH (each, s->tallies) {
        const struct log_tally *tally = *each;
        print_line(a, "%6lld  %-8s %-17s %-3s %s", tally->count, effect_words[tally->effect], tally->reason,
                   tally->ecosystem, tally->what);
    }
}
