/* A third party's apt package is as old as its file. */
#include "registry/apt/service/protocol.h"

#include "lib/base/url.h"
#include "lib/state/gate_clock.h"
#include "registry/apt/names.h"
#include "registry/apt/sources.h"
#include "service/state/heard_time.h"

#include <sys/stat.h>

static bool
is_local(const char *uri)
{
    return text_among(uri, "file:* copy:*");
}

static bool
has_two_slashes(const char *uri)
{
    return text_starts(strchr(uri, ':'), "://");
}

static bool
lies_in_local(const char *uri, const char *archive)
{
    return is_local(archive) && text_starts(uri, archive) && has_two_slashes(uri) == has_two_slashes(archive);
}

/* The service asks only the archives that root has configured, whatever a client says. */
static const char *
archive_of(struct arena *a, const char *uri)
{
    strv archives = apt_sources_uris(a);
    EACH (archive, archives) {
        if (text_starts(url_normal(a, uri), url_base(a, *archive)))
            return url_base(a, *archive);
        if (lies_in_local(uri, *archive))
            return *archive;
    }
    return NULL;
}

/* An archive that answers so is up, and only will not date the file. */
static bool
is_lasting_refusal(long status)
{
    if (status == 429)
        return false;
    return status / 100 == 4 || status == 501;
}

/* False for an outage. A file that has no date stays undated. */
static bool
find_date(struct arena *a, const struct snapshot *s, const char *uri, struct facts *facts, struct error *error)
{
    if (is_local(uri)) {
        struct stat st;
        if (stat(url_decode(a, strchr(uri, ':') + 1), &st) == 0)
            facts->published = st.st_mtime;
        return true;
    }

    struct fetch f = { .kind = FETCH_HEAD, .url = uri };
    bool ok = fetch_ok(a, s, &f, error);
    blob_free(&f.body);
    if (f.date)
        facts->now = f.date;
    heard_time(f.date, false);
    if (!ok)
        return is_lasting_refusal(f.status);
    facts->published = f.modified;
    return true;
}

static time_t
min_age_of(struct arena *a, const struct policy *policy, const char *uri)
{
    const struct policy_section *section = policy_section(policy, &apt_ecosystem);
    time_t age = section->upstream.min_release_age;
    EACH (source, section->sources)
        if (text_starts(url_normal(a, uri), source->url))
            age = source->min_release_age;
    return age;
}

static struct verdict
judge_chosen(struct arena *a, const struct snapshot *s, const struct json *package, struct verdict *observed)
{
    const struct rules *rules = &s->rules;
    const char *uri = text_or(json_get_text(package, "source"), "");
    const char *archive = archive_of(a, uri);
    struct registry registry = { .url = text_or(archive, url_redact(a, uri)),
                                 .min_release_age = min_age_of(a, &rules->policy, uri) };
    struct facts facts = { .ecosystem = &apt_ecosystem,
                           .name = json_get_text(package, "name"),
                           .version = text_or(json_get_text(package, "range"), ""),
                           .registry = &registry,
                           .now = gate_clock_now() };

    /* The archive is asked only if the date would matter. */
    struct standing standing = release_judge(&rules->policy, rules->decisions, &facts);
    if (archive && (standing.reason == REASON_UNDATED || standing.observed == REASON_UNDATED)) {
        struct error error;
        if (!find_date(a, s, uri, &facts, &error))
            return verdict_stop(a, REASON_UNAVAILABLE, verdict_fault_advice(&error),
                                "apt package \"%s\" cannot be judged. The archive %s: %s.", facts.name, archive,
                                error.text);
        standing = release_judge(&rules->policy, rules->decisions, &facts);
    }

    *observed = release_verdict(a, &rules->policy, rules->decisions, &facts, standing.observed, NULL);
    return release_verdict(a, &rules->policy, rules->decisions, &facts, standing.reason, NULL);
}

const struct protocol apt_protocol = {
    .ecosystem = &apt_ecosystem,
    .judge_chosen = judge_chosen,
};
