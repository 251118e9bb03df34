#include "cli/fleet/log_summary.h"

#include "cli/command.h"
#include "cli/fleet/records.h"

#include <stdlib.h>

enum { MAX_TALLIES = 100000 };

enum effect { EFFECT_OBSERVED, EFFECT_STOPPED, EFFECT_FELL_BACK, EFFECT_WOULD_FALL_BACK };

static const char *const effect_words[] = { [EFFECT_OBSERVED] = "observed",
                                            [EFFECT_STOPPED] = "stopped",
                                            [EFFECT_FELL_BACK] = "fell back",
                                            [EFFECT_WOULD_FALL_BACK] = "would fall back" };

struct log_tally {
    enum effect effect;
    const char *reason;
    const char *ecosystem;
    const char *what;
    long long count;
};

/* ABOUT is the record, or a member of one of its lists. */
static void
count(struct log_summary *s, enum effect effect, const struct json *record, const struct json *about, const char *what)
{
    SCRATCH(scratch);
    const char *reason = records_shown(about, "reason");
    const char *ecosystem = text_or(json_get_text(about, "ecosystem"), records_shown(record, "ecosystem"));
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

/* Such as "lib 1.0 (MAL-2026-1)". STOP is a record, or one of its stops. */
static const char *
package_words(struct arena *a, const struct json *stop)
{
    struct buf words = { .arena = a };
    buf_printf(&words, "%.214s", text_or(json_get_text(stop, "package"), ""));
    if (json_get_text(stop, "version"))
        buf_printf(&words, " %.100s", json_get_text(stop, "version"));
    if (json_get_text(stop, "advisory"))
        buf_printf(&words, " (%.100s)", json_get_text(stop, "advisory"));
    return buf_text(&words);
}

static bool
names_malware(const struct json *stop)
{
    return text_eq(json_get_text(stop, "reason"), "malicious") && json_get_text(stop, "package");
}

/* Each piece of malware is named, also where the manager has done without it. Any other stop goes by the request. */
static void
count_stops(struct log_summary *s, const struct json *record)
{
    SCRATCH(scratch);
    bool has_named = false;
    JSON_EACH (stop, json_get(record, "stops")) {
        if (!names_malware(stop))
            continue;
        count(s, EFFECT_STOPPED, record, stop, package_words(&scratch, stop));
        has_named = true;
    }
    if (!json_get_text(record, "reason") || (has_named && names_malware(record)))
        return;

    const char *what =
        text_format(&scratch, "%.200s", strv_join(&scratch, json_get_strings(&scratch, record, "names"), " "));
    if (!*what || names_malware(record))
        what = package_words(&scratch, record);
    count(s, EFFECT_STOPPED, record, record, what);
}

static const char *
release_words(struct arena *a, const struct json *item, const char *version_key)
{
    return text_format(a, "%s %s", records_shown(item, "name"), records_shown(item, version_key));
}

/* Record mode also lets through what is no release: a source, or the command itself. */
static const char *
observed_words(struct arena *a, const struct json *record, const struct json *hold)
{
    if (json_get_text(hold, "source"))
        return text_format(a, "%.200s", json_get_text(hold, "source"));
    if (json_get_text(hold, "name"))
        return release_words(a, hold, "version");
    return text_format(a, "%.200s", strv_join(a, json_get_strings(a, record, "typed"), " "));
}

/* A release that observe mode has let through is no stop if an older one would have been taken. */
static void
count_fallbacks_and_observed(struct log_summary *s, const struct json *record)
{
    SCRATCH(scratch);
    struct table replaceable = { 0 };
    JSON_EACH (fallback, json_get(record, "fallbacks")) {
        const char *what = text_format(&scratch, "%s instead of %s", release_words(&scratch, fallback, "version"),
                                       records_shown(fallback, "instead_of"));
        if (json_get_bool(fallback, "taken")) {
            count(s, EFFECT_FELL_BACK, record, fallback, what);
            continue;
        }
        count(s, EFFECT_WOULD_FALL_BACK, record, fallback, what);
        table_put(&scratch, &replaceable, release_words(&scratch, fallback, "instead_of"), s);
    }

    JSON_EACH (hold, json_get(record, "observed")) {
        const char *what = observed_words(&scratch, record, hold);
        if (!table_get(&replaceable, what))
            count(s, EFFECT_OBSERVED, record, hold, what);
    }
}

void
log_summary_add(struct log_summary *s, const struct json *record)
{
    if (json_get(record, "dropped")) {
        s->dropped += json_get_number(record, "dropped");
        return;
    }

    s->requests++;
    if (!json_get_text(record, "reason"))
        s->allowed++;
    count_stops(s, record);
    count_fallbacks_and_observed(s, record);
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
    json_put(a, result, "fell_back", tallies_to_json(s, EFFECT_FELL_BACK));
    json_put(a, result, "would_fall_back", tallies_to_json(s, EFFECT_WOULD_FALL_BACK));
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
        print_line(a, "%6lld  %-15s %-17s %-3s %s", tally->count, effect_words[tally->effect], tally->reason,
                   tally->ecosystem, tally->what);
    }
}
