#include "registry/npm/service/contents.h"

#include "lib/base/digest.h"
#include "manager/npm/grammar/lockfile.h"
#include "registry/npm/service/manifest.h"
#include "registry/npm/service/tarball.h"

enum { MAX_DOCUMENT = 32 << 20, MAX_BUNDLED = 20000 };

/* npm drops the first component, whatever it is. */
static strv
components(struct arena *a, const char *name)
{
    strv all = text_split(a, text_after(strchr(name, '/'), "/"), "/"), parts = { 0 };
    EACH (part, all)
        if (!text_eq(*part, "."))
            PUSH(a, parts, *part);
    return parts;
}

static struct npm_bundled *
note_bundled(struct npm_contents *c, const char *path, const char *folder)
{
    struct npm_bundled *bundled = table_get(&c->by_path, path);
    if (bundled || c->bundled.n > MAX_BUNDLED)
        return bundled;
    bundled = NEW(c->arena, struct npm_bundled);
    bundled->path = text_copy(c->arena, path);
    bundled->folder = text_copy(c->arena, folder);
    table_put(c->arena, &c->by_path, bundled->path, bundled);
    PUSH(c->arena, c->bundled, bundled);
    return bundled;
}

/* Finds the innermost package that a member lies in, NULL for the tarball's own, and returns its path within that. */
static const char *
locate(struct arena *a, struct npm_contents *c, const char *name, struct npm_bundled **owner)
{
    strv parts = components(a, name);
    size_t at = 0;
    *owner = NULL;
    while (at + 2 < parts.n && text_eq(parts.v[at], "node_modules") && *parts.v[at + 1] != '.') {
        size_t length = *parts.v[at + 1] == '@' ? 2 : 1;
        if (at + 1 + length >= parts.n)
            break;
        const char *folder = strv_join(a, (strv){ parts.v + at + 1, length, 0 }, "/");
        at += 1 + length;
        *owner = note_bundled(c, strv_join(a, (strv){ parts.v, at, 0 }, "/"), folder);
        if (!*owner)
            return "";
    }
    return strv_join(a, strv_from(a, parts, at), "/");
}

static bool
wants(void *context, const char *name)
{
    SCRATCH(scratch);
    struct npm_bundled *owner;
    const char *file = locate(&scratch, context, name, &owner);
    return text_eq(file, "package.json") || (!owner && text_eq(file, "npm-shrinkwrap.json"));
}

static const struct json *
parse(struct arena *a, const struct buf *bytes)
{
    SCRATCH(scratch);
    return json_parse(a, text_decode(&scratch, buf_text(bytes), bytes->len));
}

/* Of two members with one name, the later counts. */
static void
take(void *context, const char *name, const struct buf *bytes)
{
    SCRATCH(scratch);
    struct npm_contents *c = context;
    struct npm_bundled *owner;
    const char *file = locate(&scratch, c, name, &owner);
    if (c->arena->size > 8UL * MAX_DOCUMENT) {
        c->manifest_digest = NULL;
    } else if (owner) {
        const struct json *manifest = parse(&scratch, bytes);
        owner->name = text_copy(c->arena, json_get_text(manifest, "name"));
        owner->version = text_copy(c->arena, json_get_text(manifest, "version"));
    } else if (text_eq(file, "package.json")) {
        c->manifest = parse(c->arena, bytes);
        c->manifest_digest = digest_bytes(c->arena, bytes->data, bytes->len);
    } else {
        c->has_shrinkwrap = true;
        c->shrinkwrap = parse(c->arena, bytes);
    }
}

bool
npm_contents_read(struct arena *a, const struct blob *tarball, struct npm_contents *contents, struct error *error)
{
    *contents = (struct npm_contents){ .arena = a };
    const struct tarball_visitor visitor = { wants, take, contents, MAX_DOCUMENT };
    if (!tarball_each(tarball, &visitor, error))
        return false;
    if (contents->bundled.n > MAX_BUNDLED)
        return FAIL(error, "it bundles more than %d packages", MAX_BUNDLED);
    if (contents->has_shrinkwrap && !contents->shrinkwrap)
        return FAIL(error, "its npm-shrinkwrap.json is not JSON");
    return contents->manifest_digest || FAIL(error, "it has no package.json that can be read");
}

static void
add_path(struct arena *a, packagev *foreign, const char *path)
{
    path = text_or(text_after(path, "file:"), path);
    if (path && npm_path_leaves_package(path))
        PUSH(a, *foreign, (struct package){ .origin = ORIGIN_FOLDER, .source = path });
}

static void
add_all(struct arena *a, packagev *foreign, packagev more)
{
    EACH (package, more)
        PUSH(a, *foreign, *package);
}

packagev
npm_contents_foreign(const struct npm_contents *c)
{
    struct arena *a = c->arena;
    packagev foreign = npm_manifest_foreign(a, c->manifest);
    JSON_EACH (entry, json_get(c->shrinkwrap, "packages")) {
        add_path(a, &foreign, entry->key);
        if (json_get_bool(entry, "link"))
            add_path(a, &foreign, json_get_text(entry, "resolved"));
        add_all(a, &foreign, npm_manifest_foreign(a, entry));
    }

    struct step locked = { 0 };
    if (verdict_stops(lockfile_npm(a, c->shrinkwrap, NULL, &locked)))
        PUSH(a, foreign, (struct package){ .origin = ORIGIN_FILE, .source = "a malformed entry of its shrinkwrap" });
    EACH (package, locked.packages) {
        /* A registry's tarball is asked of the gate, whatever host the shrinkwrap has for it. */
        if (package->origin == ORIGIN_REGISTRY && package->source && !strstr(package->source, "/-/"))
            package->origin = ORIGIN_URL;
        if (package->origin == ORIGIN_FILE || package->origin == ORIGIN_FOLDER)
            add_path(a, &foreign, package->source);
        else if (package->origin != ORIGIN_REGISTRY && package->source)
            PUSH(a, foreign, *package);
    }
    return foreign;
}
