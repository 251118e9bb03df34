/* Reads an npm registry's full document for one name: the short one has no dates. */
#include "service/store/project.h"
#include "lib/base/date.h"
#include "lib/base/url.h"
#include "registry/npm/names.h"
#include "registry/npm/service/manifest.h"

/* What npm reads of a release while it installs, and copies to a lockfile. */
static bool
is_needed(const char *key)
{
    static const char *const needed[] = { "dependencies",
                                          "dist",
                                          "engines",
                                          "license",
                                          "bin",
                                          "funding",
                                          "deprecated",
                                          "optionalDependencies",
                                          "peerDependencies",
                                          "peerDependenciesMeta",
                                          "bundleDependencies",
                                          "bundledDependencies",
                                          "acceptDependencies",
                                          "os",
                                          "cpu",
                                          "libc",
                                          "directories",
                                          "man",
                                          "hasInstallScript",
                                          "gypfile",
                                          "_hasShrinkwrap",
                                          "workspaces",
                                          "scripts" };
    for (size_t i = 0; i < COUNT(needed); i++)
        if (*key == *needed[i] && strcmp(key, needed[i]) == 0)
            return true;
    return false;
}

static void
read_members(struct arena *a, struct json_reader *r, const char *wanted, struct json *into)
{
    struct buf key = { .arena = a };
    for (bool object = json_read_enter(r, '{'); object && json_read_member(r, &key);) {
        if (text_among(key.data, wanted))
            json_put(a, into, text_copy(a, key.data), json_read_value(r, a));
        else
            json_read_skip(r);
    }
}

/* The name and version are the document's own, whatever the entry claims. */
static const struct json *
read_entry(struct arena *a, struct json_reader *r, const struct project *p, const char *version)
{
    struct json *entry = json_object(a);
    struct buf key = { .arena = a };
    json_put_text(a, entry, "name", p->name);
    json_put_text(a, entry, "version", version);
    for (bool object = json_read_enter(r, '{'); object && json_read_member(r, &key);) {
        if (p->whole ? text_among(key.data, "name version readme") : !is_needed(key.data)) {
            json_read_skip(r);
        } else if (!p->whole && text_among(key.data, "dist scripts")) {
            struct json *part = json_object(a);
            read_members(a, r, *key.data == 'd' ? "tarball integrity shasum" : "preinstall install postinstall", part);
            if (part->first)
                json_put(a, entry, text_copy(a, key.data), part);
        } else {
            json_put(a, entry, text_copy(a, key.data), json_read_value(r, a));
        }
    }
    return entry;
}

static void
read_versions(struct project *p, struct json_reader *r)
{
    SCRATCH(lasting);
    struct buf version = { .arena = &lasting }, text = { .arena = &lasting };
    while (json_read_member(r, &version)) {
        SCRATCH(scratch);
        const struct json *entry = read_entry(&scratch, r, p, version.data),
                          *deprecated = json_get(entry, "deprecated");
        /* What npm leaves in the place of a package that it took down is not a release. */
        bool placeholder = text_starts(version.data, "0.0.") && strstr(version.data, "-security");
        if (r->failed || placeholder || !npm_ecosystem.version_valid(version.data) ||
            !project_accepts_url(p, npm_manifest_tarball(entry)))
            continue;
        buf_clear(&text);
        json_write(&text, entry);
        struct release release = { .version = version.data,
                                   .foreign = npm_manifest_foreign(&scratch, entry).n > 0,
                                   .shunned =
                                       json_is(deprecated, JSON_TRUE) || (json_text(deprecated) && *deprecated->text) };
        r->failed |= !project_add(p, release, &text);
    }
}

/* Returns whether the package was unpublished. */
static bool
read_times(struct arena *a, struct json_reader *r, struct table *times)
{
    struct buf key = { .arena = a };
    bool unpublished = false;
    for (bool object = json_read_enter(r, '{'); object && json_read_member(r, &key);) {
        SCRATCH(scratch);
        time_t published = date_parse(json_text(json_read_value(r, &scratch)));
        unpublished |= text_eq(key.data, "unpublished");
        if (published && times->n < 2UL * PROJECT_MAX_RELEASES && key.len < 300)
            table_put(a, times, text_copy(a, key.data), memcpy(NEW(a, time_t), &published, sizeof(published)));
    }
    return unpublished;
}

void
npm_project_read(struct project *p, const struct blob *document)
{
    SCRATCH(scratch);
    struct blob_cursor cursor;
    struct json_reader *r = &cursor.reader;
    struct buf key = { .arena = &scratch };
    struct table times = { 0 };
    SCRATCH(heading); /* apart, as the reader's budget is for one arena */
    struct json *head = json_object(&heading);
    bool listed = false;
    blob_open(&cursor, document);
    for (bool object = json_read_enter(r, '{'); object && json_read_member(r, &key);) {
        if (text_eq(key.data, "versions")) {
            if ((listed = json_read_enter(r, '{')))
                read_versions(p, r);
        } else if (text_eq(key.data, "time")) {
            listed |= read_times(&scratch, r, &times);
        } else if (text_eq(key.data, "dist-tags") ||
                   (p->whole &&
                    text_among(key.data, "description maintainers author repository homepage keywords bugs license"))) {
            json_put(&heading, head, text_copy(&heading, key.data), json_read_value(r, &heading));
        } else {
            json_read_skip(r);
        }
    }
    EACH (release, p->releases) {
        const time_t *published = table_get(&times, release->version);
        release->published = published ? *published : 0;
    }
    p->head = json_parse(&p->arena, json_render(&scratch, head));
    if (json_read_done(r) && listed)
        p->state = PROJECT_LISTED;
}

void
npm_project_load(const struct snapshot *s, struct project *p)
{
    SCRATCH(scratch);
    struct fetch f = { .url = text_format(&scratch, "%s%s", p->registry, url_encode(&scratch, p->name)),
                       .header = "Accept: application/json" };
    if (project_fetch(&scratch, s, p, &f))
        npm_project_read(p, &f.body);
    blob_free(&f.body);
}
