#include "lib/policy/verdict.h"

#include "lib/base/date.h"
#include "lib/base/url.h"

enum { ID_LENGTH = 8, MAX_SHOWN = 10 };

static const struct {
    const char *word;
    int exit_code;
} reasons[] = {
    [REASON_POLICY_ERROR] = { "policy-error", EXIT_POLICY },
    [REASON_BAD_ENV] = { "bad-env", EXIT_REFUSE },
    [REASON_BAD_OPTION] = { "bad-option", EXIT_REFUSE },
    [REASON_BAD_NAME] = { "bad-name", EXIT_REFUSE },
    [REASON_UNKNOWN_ECOSYSTEM] = { "unknown-ecosystem", EXIT_REFUSE },
    [REASON_TOO_MANY] = { "too-many", EXIT_REFUSE },
    [REASON_MALICIOUS] = { "malicious", EXIT_REFUSE },
    [REASON_DENIED] = { "denied", EXIT_REFUSE },
    [REASON_PROTECTED] = { "protected", EXIT_REFUSE },
    [REASON_UNAVAILABLE] = { "unavailable", EXIT_UNAVAILABLE },
    [REASON_NOT_FOUND] = { "not-found", EXIT_REFUSE },
    [REASON_FOREIGN_SOURCE] = { "foreign-source", EXIT_HOLD },
    [REASON_NAME_TOO_NEW] = { "name-too-new", EXIT_HOLD },
    [REASON_LOOKALIKE] = { "lookalike", EXIT_HOLD },
    [REASON_UNDATED] = { "undated", EXIT_HOLD },
    [REASON_RELEASE_TOO_NEW] = { "release-too-new", EXIT_HOLD },
    [REASON_NEEDS_BUILD] = { "needs-build", EXIT_HOLD },
    [REASON_UNSAFE_FILES] = { "unsafe-files", EXIT_HOLD },
    [VERDICT_PASS] = { NULL, 0 },
    [VERDICT_ALLOW] = { NULL, 0 },
};

struct verdict
verdict_stop(struct arena *a, enum reason reason, const char *next, const char *cause, ...)
{
    va_list args;
    va_start(args, cause);
    struct verdict v = { .reason = reason, .cause = url_redact(a, text_vformat(a, cause, args)), .next = next };
    va_end(args);
    return v;
}

struct verdict
verdict_policy_error(struct arena *a, const struct error *error)
{
    return verdict_stop(a, REASON_POLICY_ERROR,
                        "Nothing is installed until root mends this; `pkgwicket policy` checks it.", "%s.",
                        error->text);
}

struct verdict
verdict_fault(struct arena *a, const struct error *error)
{
    return verdict_stop(a, REASON_UNAVAILABLE, "Try again; if it goes on, `pkgwicket doctor` says what to mend.", "%s.",
                        error->text);
}

bool
verdict_stops(struct verdict v)
{
    return v.reason < VERDICT_PASS;
}

bool
verdict_holds(struct verdict v)
{
    return verdict_exit_code(v) == EXIT_HOLD;
}

const char *
verdict_word(struct verdict v)
{
    if (verdict_stops(v))
        return verdict_holds(v) ? "hold" : "refuse";
    return v.reason == VERDICT_PASS ? "pass" : "allow";
}

const char *
verdict_reason_word(struct verdict v)
{
    return reasons[v.reason].word;
}

int
verdict_exit_code(struct verdict v)
{
    return reasons[v.reason].exit_code;
}

const char *
verdict_id(struct arena *a, struct verdict v)
{
    if (!verdict_holds(v) || v.subject.kind == SUBJECT_NONE)
        return NULL;
    return v.id ? v.id : text_slice(a, subject_digest(a, &v.subject), ID_LENGTH);
}

static const char *
advice(struct arena *a, struct verdict v, const char *hint)
{
    const char *id = verdict_id(a, v), *next = text_or(v.next, ""), *space = *next ? " " : "";
    if (!id)
        return next;
    if (hint)
        return text_format(a, "%s%s%s (hold %s)", next, space, hint, id);
    if (v.subject.kind == SUBJECT_INDEX)
        return next;
    bool doubtful = v.reason == REASON_NAME_TOO_NEW || v.reason == REASON_LOOKALIKE;
    return text_format(a, "%s%s%s ask a person to run: pkgwicket approve %s", next, space,
                       doubtful ? "If it is the right package," : "If it is needed now,", id);
}

const char *
verdict_render(struct arena *a, struct verdict v, const char *hint)
{
    if (!verdict_stops(v))
        return text_format(a, "pkgwicket: %s", verdict_word(v));
    return text_format(a, "pkgwicket: %s (%s): %s\n  %s", verdict_word(v), verdict_reason_word(v),
                       text_printable(a, text_or(v.cause, "no verdict was reached.")),
                       text_printable(a, advice(a, v, hint)));
}

void
verdicts_add(struct arena *a, verdictv *all, struct verdict v)
{
    EACH (known, *all)
        if (text_eq(known->cause, v.cause))
            return;
    if (verdict_stops(v))
        PUSH(a, *all, v);
}

struct verdict
verdicts_gravest(verdictv all)
{
    struct verdict gravest = ALLOW;
    EACH (v, all)
        if (v->reason < gravest.reason)
            gravest = *v;
    return gravest;
}

const char *
verdicts_render(struct arena *a, verdictv all, const char *hint)
{
    strv lines = { 0 };
    for (enum reason reason = 0; reason < VERDICT_PASS; reason++)
        EACH (v, all)
            if (v->reason == reason && lines.n < MAX_SHOWN)
                PUSH(a, lines, verdict_render(a, *v, hint));
    if (all.n > MAX_SHOWN)
        PUSH(a, lines,
             text_format(a, "pkgwicket: and %zu more; `pkgwicket pending` lists those that have an id.",
                         all.n - MAX_SHOWN));
    return strv_join(a, lines, "\n");
}

struct json *
verdict_to_json(struct arena *a, struct verdict v)
{
    struct json *object = subject_to_json(a, &v.subject);
    json_put_text(a, object, "id", verdict_id(a, v));
    json_put_text(a, object, "verdict", verdict_word(v));
    json_put_text(a, object, "reason", verdict_reason_word(v));
    json_put_text(a, object, "cause", text_copy(a, v.cause));
    json_put_text(a, object, "next", text_copy(a, v.next));
    return object;
}

struct verdict
verdict_from_json(const struct json *object)
{
    struct verdict v = { .cause = json_get_text(object, "cause"),
                         .next = json_get_text(object, "next"),
                         .subject = subject_from_json(object),
                         .id = json_get_text(object, "id") };
    if (text_eq(json_get_text(object, "verdict"), "allow"))
        v.reason = VERDICT_ALLOW;
    for (enum reason reason = 0; reason < VERDICT_PASS; reason++)
        if (text_eq(json_get_text(object, "reason"), reasons[reason].word))
            v.reason = reason;
    return v;
}

struct json *
verdicts_to_json(struct arena *a, verdictv all)
{
    struct json *array = json_array(a);
    EACH (v, all)
        json_put(a, array, NULL, verdict_to_json(a, *v));
    return array;
}

void
verdicts_from_json(struct arena *a, verdictv *all, const struct json *array)
{
    JSON_EACH (item, array)
        verdicts_add(a, all, verdict_from_json(item));
}
