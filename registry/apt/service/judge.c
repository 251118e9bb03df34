/* A third party's apt package is as old as its file. */
#include "service/control/judge.h"
#include "lib/base/url.h"
#include "registry/apt/names.h"
#include "registry/apt/sources.h"

#include <sys/stat.h>

/* The service asks only the archives that root has configured, whatever a client says. */
static const char *
archive_of(struct arena *a, const char *uri)
{
    strv archives = apt_sources_uris(a);
    EACH (archive, archives) {
        if (text_starts(url_normal(a, uri), url_base(a, *archive)))
            return url_base(a, *archive);
        if (text_among(*archive, "file:* copy:*") &&
            text_starts(uri + strcspn(uri, ":"), "://") == text_starts(strchr(*archive, ':'), "://") &&
            text_starts(uri, *archive))
            return *archive;
    }
    return NULL;
}

static bool
find_date(struct arena *a, const struct snapshot *s, const char *uri, struct facts *facts, struct error *error)
{
    struct stat st;
    if (text_among(uri, "file:* copy:*")) {
        facts->published = stat(url_decode(a, strchr(uri, ':') + 1), &st) == 0 ? st.st_mtime : 0;
        return true;
    }
    struct fetch f = { .kind = FETCH_HEAD, .url = uri };
    bool answered = fetch_ok(a, s, &f, error);
    blob_free(&f.body);
    facts->published = answered ? f.modified : 0;
    facts->now = f.date ? f.date : facts->now;
    return answered || (f.status / 100 == 4 && f.status != 429) || f.status == 501;
}

struct verdict
judge_apt(struct arena *a, const struct snapshot *s, const struct json *package, struct verdict *observed)
{
    const struct rules *rules = &s->rules;
    const char *uri = text_or(json_get_text(package, "source"), ""), *archive = archive_of(a, uri);
    struct registry registry = { .url = text_or(archive, url_redact(a, uri)),
                                 .min_release_age =
                                     policy_section(&rules->policy, &apt_ecosystem)->upstream.min_release_age };
    EACH (source, policy_section(&rules->policy, &apt_ecosystem)->sources)
        if (text_starts(url_normal(a, uri), source->url))
            registry.min_release_age = source->min_release_age;
    struct facts facts = { .ecosystem = &apt_ecosystem,
                           .name = json_get_text(package, "name"),
                           .version = text_or(json_get_text(package, "range"), ""),
                           .registry = &registry,
                           .now = time(NULL) };

    struct error error;
    struct standing standing = release_judge(&rules->policy, rules->decisions, &facts);
    if (archive && (standing.reason == REASON_UNDATED || standing.observed == REASON_UNDATED)) {
        if (!find_date(a, s, uri, &facts, &error))
            return verdict_stop(a, REASON_UNAVAILABLE, "Try again later.",
                                "apt package \"%s\" cannot be judged. The archive %s: %s.", facts.name, archive,
                                error.text);
        standing = release_judge(&rules->policy, rules->decisions, &facts);
    }
    *observed = release_verdict(a, &rules->policy, rules->decisions, &facts, standing.observed, NULL);
    return release_verdict(a, &rules->policy, rules->decisions, &facts, standing.reason, NULL);
}
