/* Reads a Python index's page for one project: JSON (PEP 691, 700) or HTML (PEP 503), with PEP 792's status. */
#include "service/store/project.h"
#include "lib/base/date.h"
#include "lib/base/url.h"
#include "registry/pypi/names.h"
#include "registry/pypi/service/html.h"

/* NULL for a file that pip would not take as this project's. */
static const char *
version_of(struct arena *a, const char *name, const char *filename)
{
    static const char *const endings[] = { ".whl", ".tar.gz", ".zip", ".tar.bz2", ".tgz", ".tar.xz", ".tar" };
    const char *stem = NULL;
    for (size_t i = 0; filename && !stem && i < COUNT(endings); i++)
        if (text_ends(filename, endings[i]))
            stem = text_slice(a, filename, strlen(filename) - strlen(endings[i]));
    if (!stem || strlen(stem) > 500 || !text_only(stem, TEXT_ALNUM "-_.+!"))
        return NULL;
    for (const char *dash = stem; (dash = strchr(dash + 1, '-'));) {
        if (!text_eq(pypi_ecosystem.name_normal(a, text_slice(a, stem, (size_t)(dash - stem))), name))
            continue;
        const char *version = text_ends(filename, ".whl") ? text_slice(a, dash + 1, strcspn(dash + 1, "-")) : dash + 1;
        return pypi_ecosystem.version_valid(version) ? version : NULL;
    }
    return NULL;
}

static const char *
filename_in(struct arena *a, const char *url)
{
    return url_decode(a, text_basename(text_slice(a, url, strcspn(url, "?#"))));
}

static void
keep(struct arena *a, struct json *entry, const char *key, const struct json *value, bool valid)
{
    if (value && valid)
        json_put(a, entry, key, value);
}

/* A malformed file is left out, and a malformed field of a file is dropped: one fault spoils nothing else. */
static bool
add_file(struct project *p, const struct json *file, const char *page)
{
    SCRATCH(scratch);
    struct arena *a = &scratch;
    const char *link = json_get_text(file, "url"), *url = link ? url_resolve(a, page, link) : NULL;
    const char *filename = json_get_text(file, "filename");
    if (!filename && url)
        filename = filename_in(a, url);
    const char *version = version_of(a, p->name, filename);
    if (!version || !project_accepts_url(p, url))
        return true;

    const struct json *hashes = json_get(file, "hashes"), *yanked = json_get(file, "yanked"),
                      *python = json_get(file, "requires-python");
    const struct json *metadata =
        json_get(file, "core-metadata") ? json_get(file, "core-metadata") : json_get(file, "dist-info-metadata");
    struct release release = { .version = version,
                               .filename = filename,
                               .published = date_parse(json_get_text(file, "upload-time")),
                               .shunned = json_is(yanked, JSON_TRUE) || json_text(yanked),
                               .wheel = text_ends(filename, ".whl") };
    struct json *entry = json_object(a);
    json_put_text(a, entry, "filename", filename);
    json_put_text(a, entry, "url", url);
    json_put(a, entry, "hashes", json_is(hashes, JSON_OBJECT) ? hashes : json_object(a));
    keep(a, entry, "requires-python", python, json_text(python));
    keep(a, entry, "core-metadata", metadata, json_is(metadata, JSON_TRUE) || json_is(metadata, JSON_OBJECT));
    keep(a, entry, "size", json_get(file, "size"), json_get_number(file, "size") > 0);
    keep(a, entry, "upload-time", json_get(file, "upload-time"), release.published);
    keep(a, entry, "yanked", yanked, release.shunned);
    struct buf text = { .arena = a };
    json_write(&text, entry);
    return project_add(p, release, &text);
}

static bool
quarantines(const struct json *value)
{
    return text_eq(json_get_text(value, "status"), "quarantined") ||
           text_eq(json_get_text(value, "project-status"), "quarantined") ||
           text_eq(json_get_text(value, "state"), "quarantined") || text_eq(json_text(value), "quarantined");
}

static void
read_json(struct project *p, struct json_reader *r, const char *url)
{
    SCRATCH(keys);
    struct buf key = { .arena = &keys };
    bool listed = false, quarantined = false;
    for (bool object = json_read_enter(r, '{'); object && json_read_member(r, &key);) {
        if (text_eq(key.data, "files")) {
            for (listed = json_read_enter(r, '['); listed && json_read_item(r);) {
                SCRATCH(scratch);
                r->failed |= !add_file(p, json_read_value(r, &scratch), url);
            }
        } else if (text_among(key.data, "project-status meta")) {
            quarantined |= quarantines(json_read_value(r, &keys));
        } else {
            json_read_skip(r);
        }
    }
    if (json_read_done(r) && (listed || quarantined))
        p->state = quarantined ? PROJECT_QUARANTINED : PROJECT_LISTED;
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
    const char *href = text_or(json_get_text(tag, "href"), ""), *yanked = json_get_text(tag, "data-yanked");
    const char *metadata =
        text_or(json_get_text(tag, "data-core-metadata"), json_get_text(tag, "data-dist-info-metadata"));
    struct json *file = json_object(a);
    json_put_text(a, file, "url", text_slice(a, href, strcspn(href, "#")));
    json_put(a, file, "hashes", hash_object(a, text_after(strchr(href, '#'), "#")));
    json_put_text(a, file, "requires-python", json_get_text(tag, "data-requires-python"));
    json_put_text(a, file, "upload-time", json_get_text(tag, "data-upload-time"));
    json_put(a, file, "yanked", yanked && !*yanked ? &(struct json){ .type = JSON_TRUE } : json_string(a, yanked));
    if (metadata && !text_eq(metadata, "false"))
        json_put(a, file, "core-metadata",
                 strchr(metadata, '=') ? hash_object(a, metadata) : &(struct json){ .type = JSON_TRUE });
    return file;
}

/* Any web page is HTML, so one without files counts only if it says whose page it is. */
static void
read_html(struct project *p, struct blob_cursor *cursor, const char *url)
{
    SCRATCH(page);
    bool quarantined = false, ok = true;
    for (const char *name = ""; ok && name;) {
        SCRATCH(scratch);
        const struct json *tag = html_next_tag(&scratch, cursor, &name);
        if (text_eq(name, "a"))
            ok = add_file(p, file_of_anchor(&scratch, tag), url);
        if (text_eq(name, "base") && json_get_text(tag, "href") && !page.size)
            url = text_copy(&page, url_resolve(&scratch, url, json_get_text(tag, "href")));
        quarantined |=
            text_eq(json_get_text(tag, "name"), "pypi:project-status") && quarantines(json_get(tag, "content"));
    }
    const char *start = blob_text(&page, cursor->blob, 0, cursor->blob->len < 4096 ? cursor->blob->len : 4096);
    bool named = start && strstr(pypi_ecosystem.name_normal(&page, start), text_format(&page, "for %s", p->name));
    if (ok && !cursor->reader.failed && (p->releases.n || named || quarantined))
        p->state = quarantined ? PROJECT_QUARANTINED : PROJECT_LISTED;
}

void
pip_project_read(struct project *p, const struct blob *document, const char *url)
{
    struct blob_cursor cursor;
    int first;
    blob_open(&cursor, document);
    while ((first = blob_getc(&cursor)) > 0 && strchr(TEXT_SPACE, first))
        continue;
    blob_open(&cursor, document);
    if (first == '{')
        read_json(p, &cursor.reader, url);
    else if (first == '<')
        read_html(p, &cursor, url);
}

static bool
read_dates(struct project *p, const struct blob *document)
{
    SCRATCH(names);
    struct table files = { 0 };
    struct buf key = { .arena = &names };
    struct blob_cursor cursor;
    struct json_reader *r = &cursor.reader;
    blob_open(&cursor, document);
    EACH (release, p->releases)
        table_put(&names, &files, release->filename, release);
    for (bool object = json_read_enter(r, '{'); object && json_read_member(r, &key);) {
        if (!text_eq(key.data, "releases")) {
            json_read_skip(r);
            continue;
        }
        for (bool versions = json_read_enter(r, '{'); versions && json_read_member(r, NULL);) {
            SCRATCH(scratch);
            JSON_EACH (file, json_read_value(r, &scratch)) {
                struct release *release = table_get(&files, json_get_text(file, "filename"));
                if (release)
                    release->published = date_parse(
                        text_or(json_get_text(file, "upload_time_iso_8601"), json_get_text(file, "upload_time")));
            }
        }
    }
    return p->redated = json_read_done(r);
}

/* Mirrors that do not speak PEP 700 often pass the older JSON API on. One that has neither leaves the files undated. */
static void
find_dates(struct arena *a, const struct snapshot *s, struct project *p, long long started)
{
    EACH (release, p->releases)
        if (release->published)
            return;
    struct fetch f = { .url = url_resolve(
                           a, p->registry,
                           text_format(a, "%spypi/%s/json", text_ends(p->registry, "simple/") ? "../" : "", p->name)),
                       .started = started };
    struct error error;
    if (fetch_ok(a, s, &f, &error)) {
        if (!read_dates(p, &f.body))
            EACH (release, p->releases)
                release->published = 0;
    } else if (f.status == 0 || f.status == 200 || f.status == 429 || f.status >= 500) {
        p->state = PROJECT_UNAVAILABLE;
        p->failure = error;
    }
    blob_free(&f.body);
}

void
pip_project_load(const struct snapshot *s, struct project *p)
{
    SCRATCH(scratch);
    struct fetch f = {
        .url = text_format(&scratch, "%s%s/", p->registry, p->name),
        .header =
            "Accept: application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"
    };
    const struct registry *registry = policy_registry(&s->rules.policy, &pypi_ecosystem, p->registry);
    if (project_fetch(&scratch, s, p, &f))
        pip_project_read(p, &f.body, f.final_url);
    blob_free(&f.body);
    if (f.status == 403 && registry != &policy_section(&s->rules.policy, &pypi_ecosystem)->upstream)
        p->state = PROJECT_MISSING; /* how an index in an object store, such as PyTorch's, says so */
    if (p->state == PROJECT_LISTED &&
        (!registry || registry->min_name_age || registry->min_release_age || s->rules.policy.as_of))
        find_dates(&scratch, s, p, f.started);
}
