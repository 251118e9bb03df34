#include "service/run/screen.h"
#include "lib/state/gate_clock.h"

enum { MAX_STOPS = 100 };

struct verdict
screen_name(struct arena *a, const struct snapshot *s, const struct ecosystem *ecosystem, const char *name,
            const char *version, const char *carrier)
{
    const struct policy *policy = &s->rules.policy;
    if (!name)
        return ALLOW;
    if (!ecosystem->version_valid(version))
        version = NULL;

    const char *advisory = advisories_find(&s->feed, ecosystem, name, version, policy->ignored_advisories);
    struct verdict v = release_denial(a, policy, ecosystem, name, version);
    if (advisory) {
        v = verdict_stop(a, REASON_MALICIOUS, "Do not install it.", "%s package \"%s\" %s is known malware (%s).",
                         ecosystem_name(ecosystem), name, text_or(version, "of any version"), advisory);
        v = release_naming_malware(v, ecosystem, text_copy(a, name), text_copy(a, version), advisory);
    }
    if (verdict_stops(v) && carrier)
        v.cause = text_format(a, "%s It is bundled in %s.", v.cause, carrier);
    return v;
}

bool
screen_is_approved(const struct snapshot *s, const struct verdict *hold)
{
    return release_foreign_pin(&s->rules.policy, s->rules.decisions, &hold->subject, gate_clock_now()) != NULL;
}

void
screen_file(struct question *q)
{
    struct arena *a = q->arena;
    const struct protocol *protocol = protocol_served(ecosystem_named(json_get_text(q->request, "ecosystem")));
    struct blob file;
    verdictv stops = { 0 };
    if (!blob_of_file(q->attached, &file))
        json_put_text(a, q->answer, "error", "no file came with the request");
    else if (!protocol)
        json_put_text(a, q->answer, "error", "the request has no ecosystem");
    else
        verdicts_add(a, &stops, protocol->screen_attached(q, &file));
    json_put(a, q->answer, "stops", verdicts_to_json(a, stops));
}

void
screen_names(struct question *q)
{
    struct arena *a = q->arena;
    const struct protocol *protocol = protocol_of(ecosystem_named(json_get_text(q->request, "ecosystem")));
    if (!protocol) {
        json_put_text(a, q->answer, "error", "the request has no ecosystem");
        return;
    }

    verdictv stops = { 0 };
    JSON_EACH (package, json_get(q->request, "packages")) {
        if (stops.n >= MAX_STOPS)
            break;
        struct verdict v = screen_name(a, q->snapshot, protocol->ecosystem, json_get_text(package, "name"),
                                       json_get_text(package, "version"), json_get_text(package, "carrier"));
        verdicts_add(a, &stops, v);
    }
    json_put(a, q->answer, "stops", verdicts_to_json(a, stops));
}
