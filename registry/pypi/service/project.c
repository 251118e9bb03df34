/* Reads a Python index's page for one project: JSON (PEP 691, 700) or HTML (PEP 503), with PEP 792's status. */
#include "lib/base/date.h"
#include "lib/base/url.h"
#include "registry/pypi/names.h"
#include "registry/pypi/service/html.h"
#include "registry/pypi/service/protocol.h"

#include <sys/param.h>

enum { MAX_STEM = 500, TITLE_WITHIN = 4096 };

static const struct json json_true = { .type = JSON_TRUE };

/* FILENAME without its ending, or NULL if that is no distribution's. */
static const char *
stem_of(struct arena *a, const char *filename)
{
    static const char *const endings[] = { ".whl", ".tar.gz", ".zip", ".tar.bz2", ".tgz", ".tar.xz", ".tar" };
    for (size_t i = 0; i < COUNT(endings); i++)
        if (text_ends(filename, endings[i]))
            return text_slice(a, filename, strlen(filename) - strlen(endings[i]));
    return NULL;
}

/* NULL for a file that pip would not take as this project's. */
static const char *
version_of(struct arena *a, const char *name, const char *filename)
{
    const char *stem = stem_of(a, filename);
    if (!text_only(stem, TEXT_ALNUM "-_.+!") || strlen(stem) > MAX_STEM)
        return NULL;

    for (const char *dash = strchr(stem + 1, '-'); dash; dash = strchr(dash + 1, '-')) {
        if (!text_eq(pypi_ecosystem.name_normal(a, text_slice(a, stem, (size_t)(dash - stem))), name))
            continue;
        const char *version = dash + 1;
        if (text_ends(filename, ".whl"))
            version = text_slice(a, version, strcspn(version, "-")); /* its tags follow */
        return pypi_ecosystem.version_valid(version) ? version : NULL;
    }
    return NULL;
}

static const char *
filename_in(struct arena *a, const char *url)
{
    return url_decode(a, text_basename(text_slice(a, url, strcspn(url, "?#"))));
}

/* A malformed field is dropped. */
static const struct json *
entry_of(struct arena *a, const struct json *file, const struct release *release, const char *url)
{
    const struct json *hashes = json_get(file, "hashes");
    const struct json *metadata = json_get(file, "core-metadata");
    if (!metadata)
        metadata = json_get(file, "dist-info-metadata");

    struct json *entry = json_object(a);
    json_put_text(a, entry, "filename", release->filename);
    json_put_text(a, entry, "url", url);
    json_put(a, entry, "hashes", json_is(hashes, JSON_OBJECT) ? hashes : json_object(a));
    if (json_get_text(file, "requires-python"))
        json_put(a, entry, "requires-python", json_get(file, "requires-python"));
    if (json_is(metadata, JSON_TRUE) || json_is(metadata, JSON_OBJECT))
        json_put(a, entry, "core-metadata", metadata);
    if (json_get_number(file, "size") > 0)
        json_put(a, entry, "size", json_get(file, "size"));
    if (release->published)
        json_put(a, entry, "upload-time", json_get(file, "upload-time"));
    if (release->shunned)
        json_put(a, entry, "yanked", json_get(file, "yanked"));
    return entry;
}

/* A malformed file is left out: one fault spoils nothing else. PAGE is the URL that its link is relative to. */
static bool
add_file(struct project *p, const struct json *file, const char *page)
{
    SCRATCH(scratch);
    struct arena *a = &scratch;
    const char *link = json_get_text(file, "url");
    const char *url = link ? url_resolve(a, page, link) : NULL;
    if (!url)
        return true;
    const char *filename = json_get_text(file, "filename");
    if (!filename)
        filename = filename_in(a, url);
    const char *version = version_of(a, p->name, filename);
    if (!version || !project_accepts_url(p, url))
        return true;

    const struct json *yanked = json_get(file, "yanked");
    struct release release = { .version = version,
                               .filename = filename,
                               .published = date_parse(json_get_text(file, "upload-time")),
                               .shunned = json_is(yanked, JSON_TRUE) || json_text(yanked),
                               .needs_build = !text_ends(filename, ".whl") };
    struct buf text = { .arena = a };
    json_write(&text, entry_of(a, file, &release, url));
    return project_add(p, release, &text);
}

/* The drafts of PEP 792 had the status under different keys. */
static bool
quarantines(const struct json *value)
{
    static const char *const keys[] = { "status", "project-status", "state" };
    for (size_t i = 0; i < COUNT(keys); i++)
        if (text_eq(json_get_text(value, keys[i]), "quarantined"))
            return true;
    return text_eq(json_text(value), "quarantined");
}

/* False if it is no list. */
static bool
read_files(struct project *p, struct json_reader *r, const char *url)
{
    if (!json_read_enter(r, '['))
        return false;
    while (json_read_item(r)) {
        SCRATCH(scratch);
        if (!add_file(p, json_read_value(r, &scratch), url))
            r->failed = true;
    }
    return true;
}

static void
read_json(struct project *p, struct json_reader *r, const char *url)
{
    SCRATCH(scratch);
    struct buf key = { .arena = &scratch };
    bool listed = false;
    bool quarantined = false;
    if (!json_read_enter(r, '{'))
        return;
    while (json_read_member(r, &key)) {
        if (text_eq(key.data, "files"))
            listed = read_files(p, r, url);
        else if (!text_among(key.data, "project-status meta"))
            json_read_skip(r);
        else if (quarantines(json_read_value(r, &scratch)))
            quarantined = true;
    }

    if (!json_read_done(r))
        return;
    if (quarantined)
        p->state = PROJECT_QUARANTINED;
    else if (listed)
        p->state = PROJECT_LISTED;
}

/* "sha256=..." as PEP 691 has it. */
static const struct json *
hash_object(struct arena *a, const char *text)
{
    struct json *object = json_object(a);
    if (text && strchr(text, '='))
        json_put_text(a, object, env_name(a, text), strchr(text, '=') + 1);
    return object;
}

static const struct json *
file_of_anchor(struct arena *a, const struct json *tag)
{
    const char *href = text_or(json_get_text(tag, "href"), "");
    struct json *file = json_object(a);
    json_put_text(a, file, "url", text_slice(a, href, strcspn(href, "#")));
    json_put(a, file, "hashes", hash_object(a, text_after(strchr(href, '#'), "#")));
    json_put_text(a, file, "requires-python", json_get_text(tag, "data-requires-python"));
    json_put_text(a, file, "upload-time", json_get_text(tag, "data-upload-time"));

    const char *yanked = json_get_text(tag, "data-yanked");
    if (text_eq(yanked, ""))
        json_put(a, file, "yanked", &json_true);
    else
        json_put_text(a, file, "yanked", yanked);

    const char *metadata =
        text_or(json_get_text(tag, "data-core-metadata"), json_get_text(tag, "data-dist-info-metadata"));
    if (!metadata || text_eq(metadata, "false"))
        return file;
    json_put(a, file, "core-metadata", strchr(metadata, '=') ? hash_object(a, metadata) : &json_true);
    return file;
}

/* Does it start with such a title as "Links for NAME"? */
static bool
is_page_of(const struct blob *document, const char *name)
{
    SCRATCH(scratch);
    const char *start = blob_text(&scratch, document, 0, MIN(document->len, TITLE_WITHIN));
    return start && strstr(pypi_ecosystem.name_normal(&scratch, start), text_format(&scratch, "for %s", name));
}

static void
read_html(struct project *p, struct blob_cursor *cursor, const char *url)
{
    SCRATCH(page);
    const char *base = NULL; /* the first <base> counts */
    bool quarantined = false;
    for (;;) {
        SCRATCH(scratch);
        const char *name;
        const struct json *tag = html_next_tag(&scratch, cursor, &name);
        if (!name)
            break;
        if (text_eq(name, "a") && !add_file(p, file_of_anchor(&scratch, tag), text_or(base, url)))
            return;
        if (!base && text_eq(name, "base") && json_get_text(tag, "href"))
            base = text_copy(&page, url_resolve(&scratch, url, json_get_text(tag, "href")));
        if (text_eq(json_get_text(tag, "name"), "pypi:project-status") && quarantines(json_get(tag, "content")))
            quarantined = true;
    }

    if (cursor->reader.failed)
        return;
    /* Any web page is HTML, so one without files counts only if it says whose page it is. */
    if (quarantined)
        p->state = PROJECT_QUARANTINED;
    else if (p->releases.n || is_page_of(cursor->blob, p->name))
        p->state = PROJECT_LISTED;
}

void
pypi_project_read(struct project *p, const struct blob *document, const char *url)
{
    struct blob_cursor cursor;
    blob_open(&cursor, document);
    int first = blob_getc(&cursor);
    while (first > 0 && strchr(TEXT_SPACE, first))
        first = blob_getc(&cursor);

    blob_open(&cursor, document);
    if (first == '{')
        read_json(p, &cursor.reader, url);
    else if (first == '<')
        read_html(p, &cursor, url);
}

/* REGISTRY is NULL for the one that only dates the upstream's files. */
static bool
needs_dates(const struct policy *policy, const struct registry *registry)
{
    if (!registry || policy->as_of)
        return true;
    return registry->min_name_age || registry->min_release_age;
}

/* Where a login is sent, a refusal may mean that it has expired, and the upstream must not stand in. */
static bool
is_open_source(const struct snapshot *s, const struct project *p, const struct registry *registry)
{
    if (registry == &policy_section(&s->rules.policy, &pypi_ecosystem)->upstream)
        return false;
    return !fetch_credential(s, p->logins, p->registry);
}

void
pypi_project_load(const struct snapshot *s, struct project *p)
{
    SCRATCH(scratch);
    struct fetch f = {
        .url = text_format(&scratch, "%s%s/", p->registry, p->name),
        .header =
            "Accept: application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"
    };
    if (project_fetch(&scratch, s, p, &f))
        pypi_project_read(p, &f.body, f.final_url);
    blob_free(&f.body);

    const struct policy *policy = &s->rules.policy;
    const struct registry *registry =
        project_ruled_by(p, policy, policy_registry(policy, &pypi_ecosystem, p->registry));
    if (f.status == 403 && is_open_source(s, p, registry))
        p->state = PROJECT_MISSING; /* how an index in an object store, such as PyTorch's, says so */
    if (p->state == PROJECT_LISTED && needs_dates(policy, registry))
        pypi_dates_find(s, p, f.started);
}
