#include "core/decision.h"

#include "core/date.h"
#include "core/json_read.h"
#include "core/policy.h"

bool
decisions_parse(struct arena *a, const char *text, decisionv *decisions, struct error *error)
{
    const struct json *root = json_parse(a, text);
    if (json_get_number(root, "version") != DECISIONS_VERSION || !json_is(json_get(root, "decisions"), JSON_ARRAY))
        return FAIL(error, "it is not a list of decisions in format %d", DECISIONS_VERSION);
    JSON_EACH (item, json_get(root, "decisions")) {
        struct decision d = {
            .id = json_get_text(item, "id"),
            .approved = text_eq(json_get_text(item, "decision"), "approved"),
            .subject = subject_from_json(item),
            .pin = json_get_text(item, "pin"),
            .by = text_or(json_get_text(item, "by"), "root"),
            .why = json_get_text(item, "why"),
            .time = date_parse(json_get_text(item, "time")),
            .until = date_parse(json_get_text(item, "until")),
        };
        if (!d.id || !subject_valid(&d.subject) || (!d.until && json_get_text(item, "until")))
            return FAIL(error, "its decision number %zu is damaged", decisions->n + 1);
        PUSH(a, *decisions, d);
    }
    return true;
}

struct json *
decision_to_json(struct arena *a, const struct decision *d)
{
    struct json *object = subject_to_json(a, &d->subject);
    json_put_text(a, object, "id", d->id);
    json_put_text(a, object, "decision", d->approved ? "approved" : "rejected");
    json_put_text(a, object, "pin", d->pin);
    json_put_text(a, object, "by", d->by);
    json_put_text(a, object, "why", d->why);
    json_put_text(a, object, "time", date_stamp(a, d->time));
    json_put_text(a, object, "until", date_stamp(a, d->until));
    return object;
}

const char *
decisions_render(struct arena *a, decisionv decisions)
{
    strv lines = { 0 };
    EACH (d, decisions)
        PUSH(a, lines, json_render(a, decision_to_json(a, d)));
    return text_format(a, "{\"version\":%d,\"decisions\":[\n%s\n]}\n", DECISIONS_VERSION, strv_join(a, lines, ",\n"));
}

static bool
in_force(const struct decision *d, time_t now)
{
    return !d->until || now < d->until;
}

const struct decision *
decisions_find(decisionv decisions, const struct subject *s, time_t now)
{
    bool release = s->kind == SUBJECT_RELEASE || s->kind == SUBJECT_BUILD;
    EACH (d, decisions)
        if (d->subject.kind == s->kind && d->subject.ecosystem == s->ecosystem && in_force(d, now) &&
            (release ? text_eq(d->subject.name, s->name) &&
                           ecosystem_same_version(s->ecosystem, d->subject.version, s->version)
                     : text_eq(d->subject.source, s->source)))
            return d;
    return NULL;
}

struct verdict
decision_refusal(struct arena *a, const struct decision *d)
{
    struct verdict v =
        verdict_stop(a, REASON_DENIED, "Do without it; asking again changes nothing.", "%s rejected %s %s on %s%s%s.",
                     d->by, ecosystems[d->subject.ecosystem].name, subject_words(a, &d->subject), date_day(a, d->time),
                     d->why ? ": " : "", text_or(d->why, ""));
    v.subject = d->subject;
    return v;
}

static const char *
export_entry(struct arena *a, const struct decision *d)
{
    const struct subject *s = &d->subject;
    if (s->kind == SUBJECT_RELEASE || s->kind == SUBJECT_BUILD)
        return conf_quote(a, pattern_exact(a, s->name, s->version));
    return text_format(a, "{ source = %s;%s }", conf_quote(a, s->source),
                       d->pin ? text_format(a, " pin = %s;", conf_quote(a, d->pin)) : "");
}

const char *
decisions_export(struct arena *a, decisionv decisions, time_t now)
{
    static const char *const openings[] = { "allow = [", "build = [", "foreign = (" };
    struct buf out = { .arena = a };
    buf_printf(&out, "# Approvals, from `pkgwicket approve --export`. As policy they do not expire.\nversion = %d;\n",
               POLICY_VERSION);
    for (enum ecosystem e = ECO_APT; e < ECO_COUNT; e++) {
        strv lists[COUNT(openings)] = { 0 }, blocks = { 0 };
        EACH (d, decisions)
            if (d->approved && d->subject.ecosystem == e && in_force(d, now))
                PUSH(a,
                     lists[d->subject.kind == SUBJECT_RELEASE ? 0
                           : d->subject.kind == SUBJECT_BUILD ? 1
                                                              : 2],
                     export_entry(a, d));
        for (size_t i = 0; i < COUNT(lists); i++)
            if (lists[i].n)
                PUSH(a, blocks,
                     text_format(a, "  %s\n    %s\n  %c;\n", openings[i], strv_join(a, lists[i], ",\n    "),
                                 i == 2 ? ')' : ']'));
        if (blocks.n)
            buf_printf(&out, "%s = {\n%s};\n", ecosystems[e].name, strv_join(a, blocks, ""));
    }
    return buf_text(&out);
}
