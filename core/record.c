#include "core/record.h"

#include "core/date.h"
#include "core/url.h"

enum { MAX_TEXT = 2000, MAX_ITEMS = 5000 };

void
record_step(struct arena *a, struct record *record, const struct step *step)
{
    record->ecosystem = step->ecosystem;
    record->elevated |= step->elevated;
    EACH (package, step->packages)
        if (package->name && !package->locked && record->names.n < MAX_ITEMS)
            strv_add_once(a, &record->names, package->name);
}

struct json *
installed_to_json(struct arena *a, installedv installed)
{
    struct json *array = json_array(a);
    EACH (each, installed) {
        struct json *item = json_object(a);
        json_put_text(a, item, "name", each->name);
        json_put_text(a, item, "version", each->version);
        json_put(a, array, NULL, item);
    }
    return array;
}

installedv
installed_from_json(struct arena *a, const struct json *array)
{
    installedv installed = { 0 };
    JSON_EACH (item, array)
        if (json_get_text(item, "name") && json_get_text(item, "version"))
            PUSH(a, installed, (struct installed){ json_get_text(item, "name"), json_get_text(item, "version") });
    return installed;
}

struct json *
record_to_json(struct arena *a, const struct record *r)
{
    struct json *object = json_object(a), *run = json_array(a);
    EACH (argv, r->run)
        json_put(a, run, NULL, json_strings(a, *argv));
    json_put_text(a, object, "door", r->door);
    json_put(a, object, "typed", json_strings(a, r->typed));
    json_put(a, object, "run", run);
    json_put_bool(a, object, "elevated", r->elevated);
    json_put_text(a, object, "ecosystem", ecosystems[r->ecosystem].name);
    json_put(a, object, "names", json_strings(a, r->names));
    json_put(a, object, "installed", installed_to_json(a, r->installed));
    json_put_text(a, object, "verdict", verdict_word(r->verdict));
    json_put_text(a, object, "reason", verdict_reason_word(r->verdict));
    json_put_text(a, object, "cause", r->verdict.cause);
    json_put_text(a, object, "hold", verdict_id(a, r->verdict));
    json_put(a, object, "observed", verdicts_to_json(a, r->observed));
    json_put_bool(a, object, "ok", r->ok);
    json_put_number(a, object, "status", r->status);
    json_put_number(a, object, "ms", r->ms);
    return object;
}

/* Does the word's name, as in TOKEN=... or --password ..., say that its value is secret? */
static bool
names_secret(struct arena *a, const char *word)
{
    const char *name = text_lower(a, env_name(a, word));
    bool plain = !strpbrk(name, " /") || strstr(name, "/:_"); /* npm puts a registry's address before the name */
    return (*word == '-' || strchr(word, '=')) && plain && !text_starts(word + strlen(name), "==") &&
           (text_ends(name, "token") || text_ends(name, "password") || text_ends(name, "secret") ||
            text_ends(name, "_auth") || text_ends(name, "_key") || text_eq(name, "--otp"));
}

/* A copy that is free of secrets, and that takes no more than *ROOM bytes, give or take. */
static const struct json *
scrubbed(struct arena *a, const struct json *value, long *room)
{
    struct json *copy = NEW(a, struct json);
    *copy = (struct json){ .type = value->type, .text = value->text };
    if (json_text(value)) {
        copy->text = text_format(a, "%.*s", MAX_TEXT, url_redact(a, value->text));
        if (names_secret(a, value->text) && strchr(value->text, '='))
            copy->text = text_format(a, "%.200s=***", url_redact(a, env_name(a, value->text)));
    }
    *room -= (long)strlen(json_render(a, copy)) + (value->key ? 6 * (long)strlen(value->key) : 0) + 4;
    bool secret = false;
    for (const struct json *member = value->first; member && *room > 0; member = member->next) {
        json_put(a, copy, member->key, secret ? json_string(a, "***") : scrubbed(a, member, room));
        secret = !member->key && json_text(member) && !strchr(member->text, '=') && names_secret(a, member->text);
    }
    return copy;
}

const char *
record_line(struct arena *a, const struct json *record, const struct record_stamp *stamp)
{
    static const char *const fields[] = { "door",  "typed",     "run",     "elevated", "ecosystem",
                                          "names", "installed", "verdict", "reason",   "cause",
                                          "hold",  "observed",  "ok",      "status",   "ms" };
    struct json *line = json_object(a);
    json_put_number(a, line, "v", RECORD_VERSION);
    json_put_text(a, line, "id", stamp->id);
    json_put_text(a, line, "time", date_stamp(a, stamp->time));
    json_put_text(a, line, "run_id", stamp->run_id);
    json_put_text(a, line, "policy", stamp->policy_hash);
    json_put_text(a, line, "user", stamp->user);
    long left = RECORD_MAX - (RECORD_MAX >> 2);
    for (size_t i = 0; i < COUNT(fields); i++) {
        const struct json *value = json_get(record, fields[i]);
        long room = left < RECORD_MAX / 4 ? left : RECORD_MAX / 4, before = room;
        json_put(a, line, fields[i], value ? scrubbed(a, value, &room) : NULL);
        left -= before - room;
    }
    return text_format(a, "%s\n", json_render(a, line));
}
