#include "service/pending.h"

#include "core/date.h"
#include "core/release.h"
#include "core/shell.h"
#include "core/url.h"
#include "os/file.h"
#include "os/layout.h"
#include "service/thread.h"

#include <stdlib.h>
#include <unistd.h>

enum { KEPT_DAYS = 90 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static const char *
path_of(struct arena *a, const char *id)
{
    return text_format(a, "%s/%s.json", layout()->pending, id);
}

/* Eight digits can be made to collide, so an id that stands for something else is lengthened, never shared. */
static const char *
free_id(struct arena *a, const struct snapshot *s, const struct subject *subject, const struct json **entry)
{
    const char *digest = subject_digest(a, subject), *id = NULL;
    for (size_t length = 8; length <= strlen(digest); length += 4) {
        id = text_slice(a, digest, length);
        *entry = file_json(a, path_of(a, id));
        struct subject known = subject_from_json(*entry);
        bool taken = *entry && !text_eq(subject_digest(a, &known), digest);
        EACH (decision, s->rules.decisions)
            taken |= text_eq(decision->id, id) && !text_eq(subject_digest(a, &decision->subject), digest);
        if (!taken)
            break;
    }
    return id;
}

static bool
has_room(struct arena *a)
{
    strv names;
    struct error ignored;
    return file_list(a, layout()->pending, &names, &ignored) && names.n < PENDING_MAX;
}

struct verdict
pending_add(struct arena *a, const struct snapshot *s, struct verdict hold, const char *user, const struct json *typed)
{
    if (!verdict_holds(hold) || !subject_valid(&hold.subject))
        return hold;
    const struct decision *decision = decisions_find(s->rules.decisions, &hold.subject, time(NULL));
    if (decision && !decision->approved)
        return decision_refusal(a, decision);

    const struct json *earlier = NULL;
    LOCKED(&mutex);
    hold.id = free_id(a, s, &hold.subject, &earlier);
    if (earlier && text_eq(json_get_text(earlier, "reason"), verdict_reason_word(hold)) && !decision)
        return hold;
    strv words = json_to_strings(a, typed);
    struct json *entry = verdict_to_json(a, hold);
    json_put_number(a, entry, "v", PENDING_VERSION);
    json_put_text(a, entry, "user", user);
    json_put_text(a, entry, "asked", date_stamp(a, time(NULL)));
    json_put_text(a, entry, "command", text_format(a, "%.1000s", url_redact(a, shell_join(a, words))));
    json_put_bool(a, entry, "again", decision != NULL);
    struct error error;
    if (!earlier && !has_room(a))
        error_set(&error, "%d holds wait already", PENDING_MAX);
    else if (file_put(path_of(a, hold.id), json_render(a, entry), 0600, &error))
        return hold;
    hold.subject.kind = SUBJECT_NONE;
    hold.next = text_format(a, "%s It could not be filed for approval: %s.", text_or(hold.next, ""), error.text);
    return hold;
}

/* An approved URL whose content has changed is held again, and so waits in spite of its earlier approval. */
static bool
waits(const struct snapshot *s, const struct json *entry, time_t now)
{
    struct subject subject = subject_from_json(entry);
    const struct decision *decision = decisions_find(s->rules.decisions, &subject, now);
    if (subject.kind == SUBJECT_INDEX)
        return !decision && !policy_registry(&s->rules.policy, subject.ecosystem, subject.source);
    if (decision)
        return json_get_bool(entry, "again") && decision->time < date_parse(json_get_text(entry, "asked"));
    return !subject.clears || subject.clears > now;
}

static int
by_time(const void *x, const void *y)
{
    return strcmp(text_or(json_get_text(x, "asked"), ""), text_or(json_get_text(y, "asked"), ""));
}

struct json *
pending_list(struct arena *a, const struct snapshot *s, bool all)
{
    VEC(struct json) entries = { 0 };
    time_t now = time(NULL);
    LOCKED(&mutex);
    strv paths = file_glob(a, path_of(a, "*"));
    EACH (path, paths) {
        const struct json *entry = file_json(a, *path);
        struct subject subject = subject_from_json(entry);
        if (json_get_number(entry, "v") > PENDING_VERSION)
            continue;
        if (!subject_valid(&subject) || now - date_parse(json_get_text(entry, "asked")) > (time_t)KEPT_DAYS * DAY)
            unlink(*path);
        else if (all || waits(s, entry, now))
            PUSH(a, entries, *entry);
    }
    if (entries.n)
        qsort(entries.v, entries.n, sizeof(*entries.v), by_time);
    struct json *list = json_array(a);
    EACH (entry, entries)
        json_put(a, list, NULL, entry);
    return list;
}
