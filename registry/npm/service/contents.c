#include "registry/npm/service/contents.h"

#include "lib/base/digest.h"
#include "registry/npm/lockfile.h"
#include "registry/npm/service/manifest.h"
#include "registry/npm/service/tarball.h"

enum { MAX_DOCUMENT = 32 << 20, MAX_BUNDLED = 20000, MAX_MEMORY = 8 * MAX_DOCUMENT };

/* npm drops the first component, whatever it is. */
static strv
components(struct arena *a, const char *name)
{
    strv all = text_split(a, text_after(strchr(name, '/'), "/"), "/");
    strv parts = { 0 };
    EACH (part, all)
        if (!text_eq(*part, "."))
            PUSH(a, parts, *part);
    return parts;
}

static struct npm_bundled *
note_bundled(struct npm_contents *c, const char *path, const char *alias)
{
    struct npm_bundled *bundled = table_get(&c->by_path, path);
    if (bundled || c->bundled.n > MAX_BUNDLED)
        return bundled;
    bundled = NEW(c->arena, struct npm_bundled);
    bundled->path = text_copy(c->arena, path);
    bundled->alias = text_copy(c->arena, alias);
    table_put(c->arena, &c->by_path, bundled->path, bundled);
    PUSH(c->arena, c->bundled, bundled);
    return bundled;
}

/* How many of the parts from AT on are "node_modules" and a package's name, with something inside that; or 0. */
static size_t
package_length(strv parts, size_t at)
{
    if (at + 2 >= parts.n || !text_eq(parts.v[at], "node_modules"))
        return 0;
    const char *name = parts.v[at + 1];
    if (text_starts(name, "."))
        return 0;
    size_t length = text_starts(name, "@") ? 3 : 2;
    if (at + length >= parts.n)
        return 0;
    return length;
}

static const char *
join_parts(struct arena *a, strv parts, size_t from, size_t to)
{
    return strv_join(a, (strv){ .v = parts.v + from, .n = to - from }, "/");
}

/* Finds the innermost package that a member lies in, NULL for the tarball's own, and returns its path within that. */
static const char *
locate(struct arena *a, struct npm_contents *c, const char *name, struct npm_bundled **owner)
{
    strv parts = components(a, name);
    size_t at = 0;
    *owner = NULL;
    for (;;) {
        size_t end = at + package_length(parts, at);
        if (end == at)
            return strv_join(a, strv_from(a, parts, at), "/");
        *owner = note_bundled(c, join_parts(a, parts, 0, end), join_parts(a, parts, at + 1, end));
        if (!*owner)
            return "";
        at = end;
    }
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
    if (c->arena->size > MAX_MEMORY) {
        c->manifest_digest = NULL; /* which makes the tarball unreadable */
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
    if (!contents->manifest_digest)
        return FAIL(error, "it has no package.json that can be read");
    return true;
}

static void
add_path(struct arena *a, packagev *foreign, const char *path)
{
    path = text_or(text_after(path, "file:"), path);
    if (path && npm_path_leaves_package(path))
        PUSH(a, *foreign, (struct package){ .origin = ORIGIN_DIRECTORY, .source = path });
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
        if (package->origin == ORIGIN_FILE || package->origin == ORIGIN_DIRECTORY)
            add_path(a, &foreign, package->source);
        else if (package->origin != ORIGIN_REGISTRY && package->source)
            PUSH(a, foreign, *package);
    }
    return foreign;
}
