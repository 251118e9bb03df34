/* What npm takes for a package: a name with a version, range or tag, an alias, a URL, a repository or a path. */
#include "lib/base/url.h"
#include "registry/npm/names.h"
#include "registry/npm/semver.h"

enum { MAX_SPEC = 4096 };

static struct verdict
bad(struct arena *a, const char *text)
{
    return ecosystem_bad_name(
        a, &npm_ecosystem, text,
        "a name with an optional version, range or tag, such as typescript@5 or @angular/cli@latest");
}

static bool
is_tarball(struct arena *a, const char *path)
{
    path = text_lower(a, path);
    return text_ends(path, ".tgz") || text_ends(path, ".tar.gz") || text_ends(path, ".tar");
}

/* Fills in the origin if WHERE is no version, range or tag. */
static bool
take_source(struct arena *a, const char *where, struct package *package)
{
    const char *lower = text_lower(a, where), *slash = strchr(where, '/'), *colon = strchr(where, ':');
    size_t slashes = 0;
    for (const char *p = where; *p && *p != '#'; p++)
        slashes += *p == '/';
    package->source = where;
    if (text_among(lower, "file:* link:* .* /* ~/*"))
        package->source =
            text_among(lower, "file:* link:*") ? where + 5 + (text_starts(where + 5, "///") ? 2 : 0) : where;
    else if (text_among(lower, "git+* git:* github:* gitlab:* bitbucket:* gist:* sourcehut:* ssh:*"))
        package->origin = ORIGIN_GIT;
    else if (url_like(where))
        package->origin = text_ends(text_slice(a, lower, strcspn(lower, "#")), ".git") ? ORIGIN_GIT : ORIGIN_URL;
    else if ((colon && strchr(where, '@') && strchr(where, '@') < colon) ||
             (slashes == 1 && !colon && !text_ends(where, "/")))
        package->origin = ORIGIN_GIT; /* user@host:path, or user/repo */
    else if (!slash && !is_tarball(a, where))
        package->source = NULL;
    if (package->source && package->origin == ORIGIN_REGISTRY)
        package->origin = is_tarball(a, where) ? ORIGIN_FILE : ORIGIN_FOLDER;
    return package->source != NULL;
}

static struct verdict
take_range(struct arena *a, const char *name, const char *range, struct package *package)
{
    range = text_trim(a, range);
    package->name = name;
    if (!npm_ecosystem.name_valid(name))
        return bad(a, package->typed);
    if (text_starts(text_lower(a, range), "npm:") && !package->alias) {
        const char *target = range + 4, *at = *target ? strchr(target + 1, '@') : NULL;
        package->alias = name;
        struct verdict v =
            take_range(a, at ? text_slice(a, target, (size_t)(at - target)) : target, at ? at + 1 : "", package);
        return package->source ? bad(a, package->typed) : v;
    }
    if (take_source(a, range, package))
        return ALLOW;
    package->range = range;
    return semver_range_valid(range) || text_only(range, TEXT_ALNUM "-_.!~*'()") ? ALLOW : bad(a, package->typed);
}

struct verdict
npm_dependency(struct arena *a, const char *name, const char *range, struct package *package)
{
    *package = (struct package){ .typed = text_format(a, "%s@%s", name, range), .range = "", .listed = true };
    return take_range(a, name, range, package);
}

struct verdict
npm_spec(struct arena *a, const char *text, struct package *package)
{
    *package = (struct package){ .typed = text, .range = "" };
    if (!*text || *text == '-' || strlen(text) > MAX_SPEC || !text_eq(text, text_printable(a, text)))
        return bad(a, text);
    const char *at = strchr(text + 1, '@'), *name = at ? text_slice(a, text, (size_t)(at - text)) : text;
    bool located = *name != '@' && (strpbrk(name, "/:") || *name == '.' || is_tarball(a, name));
    bool scp = text_starts(text, "git@") && strchr(text, ':') && !text_starts(text, "git@npm:");
    if (located || scp)
        return take_source(a, text, package) ? ALLOW : bad(a, text);
    return take_range(a, name, at ? at + 1 : "", package);
}
