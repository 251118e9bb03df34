/* What npm takes for a package: a name with a version, range or tag, an alias, a URL, a repository or a path. */
#include "lib/base/url.h"
#include "registry/npm/names.h"
#include "registry/npm/semver.h"

#define PATH_SCHEMES "file:* link:*"
#define TAG_CHARACTERS TEXT_ALNUM "-_.!~*'()"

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

/* "user@host:path", as scp and git write it. */
static bool
is_scp_style(const char *where)
{
    const char *at = strchr(where, '@');
    const char *colon = strchr(where, ':');
    return at && colon && at < colon;
}

/* "user/repository", which npm looks for on GitHub. */
static bool
is_github_shorthand(struct arena *a, const char *where)
{
    if (strchr(where, ':') || text_ends(where, "/"))
        return false;
    const char *slash = strchr(text_slice(a, where, strcspn(where, "#")), '/');
    return slash && !strchr(slash + 1, '/');
}

static enum origin
origin_of_path(struct arena *a, const char *path)
{
    if (is_tarball(a, path))
        return ORIGIN_FILE;
    return ORIGIN_DIRECTORY;
}

/* ORIGIN_REGISTRY for what may be a version, a range or a tag. */
static enum origin
origin_of(struct arena *a, const char *where)
{
    const char *lower = text_lower(a, where);
    if (text_among(lower, PATH_SCHEMES " .* /* ~/*"))
        return origin_of_path(a, where);
    if (text_among(lower, "git+* git:* github:* gitlab:* bitbucket:* gist:* sourcehut:* ssh:*"))
        return ORIGIN_GIT;
    if (url_like(where)) {
        const char *without_fragment = text_slice(a, lower, strcspn(lower, "#"));
        return text_ends(without_fragment, ".git") ? ORIGIN_GIT : ORIGIN_URL;
    }
    if (is_scp_style(where) || is_github_shorthand(a, where))
        return ORIGIN_GIT;
    if (strchr(where, '/') || is_tarball(a, where))
        return origin_of_path(a, where);
    return ORIGIN_REGISTRY;
}

static const char *
without_path_scheme(struct arena *a, const char *where)
{
    if (!text_among(text_lower(a, where), PATH_SCHEMES))
        return where;
    const char *path = strchr(where, ':') + 1;
    if (text_starts(path, "///"))
        return path + strlen("//");
    return path;
}

/* False if WHERE is no path, URL or repository. */
static bool
take_source(struct arena *a, const char *where, struct package *package)
{
    package->origin = origin_of(a, where);
    if (package->origin == ORIGIN_REGISTRY)
        return false;
    package->source = without_path_scheme(a, where);
    return true;
}

struct name_and_range {
    const char *name, *range;
};

/* An '@' that comes first starts a scope, not a range. */
static struct name_and_range
split_at_range(struct arena *a, const char *text)
{
    const char *at = NULL;
    if (*text)
        at = strchr(text + 1, '@');
    if (!at)
        return (struct name_and_range){ text, "" };
    return (struct name_and_range){ text_slice(a, text, (size_t)(at - text)), at + 1 };
}

static struct verdict take_range(struct arena *a, const char *name, const char *range, struct package *package);

/* "ALIAS@npm:TARGET" installs a package of the registry under another name. */
static struct verdict
take_alias(struct arena *a, const char *alias, const char *target, struct package *package)
{
    package->alias = alias;
    struct name_and_range real = split_at_range(a, target);
    struct verdict v = take_range(a, real.name, real.range, package);
    if (package->source)
        return bad(a, package->typed);
    return v;
}

static struct verdict
take_range(struct arena *a, const char *name, const char *range, struct package *package)
{
    package->name = name;
    if (!npm_ecosystem.name_valid(name))
        return bad(a, package->typed);

    range = text_trim(a, range);
    if (text_starts(text_lower(a, range), "npm:") && !package->alias)
        return take_alias(a, name, range + strlen("npm:"), package);
    if (take_source(a, range, package))
        return ALLOW;

    package->range = range;
    if (semver_range_valid(range) || text_only(range, TAG_CHARACTERS))
        return ALLOW;
    return bad(a, package->typed);
}

struct verdict
npm_dependency(struct arena *a, const char *name, const char *range, struct package *package)
{
    *package = (struct package){ .typed = text_format(a, "%s@%s", name, range), .range = "", .listed = true };
    return take_range(a, name, range, package);
}

/* Is TEXT a source alone, with no name before it? NAME is what would be its name. */
static bool
is_bare_source(struct arena *a, const char *text, const char *name)
{
    if (text_starts(text, "git@") && !text_starts(text, "git@npm:"))
        return strchr(text, ':') != NULL;
    if (text_starts(name, "@"))
        return false;
    return strpbrk(name, "/:") || text_starts(name, ".") || is_tarball(a, name);
}

struct verdict
npm_spec(struct arena *a, const char *text, struct package *package)
{
    *package = (struct package){ .typed = text, .range = "" };
    if (!*text || *text == '-')
        return bad(a, text);
    if (strlen(text) > MAX_SPEC || !text_eq(text, text_printable(a, text)))
        return bad(a, text);

    struct name_and_range parts = split_at_range(a, text);
    if (!is_bare_source(a, text, parts.name))
        return take_range(a, parts.name, parts.range, package);
    if (!take_source(a, text, package))
        return bad(a, text);
    return ALLOW;
}
