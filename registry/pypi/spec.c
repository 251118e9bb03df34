/* What pip takes for a requirement: a name with extras, versions and a marker (PEP 508), a URL, or a path. */
#include "lib/base/url.h"
#include "registry/pypi/names.h"
#include "registry/pypi/pep440.h"

enum { MAX_SPEC = 4096 };

static struct verdict
bad(struct arena *a, const char *text)
{
    return ecosystem_bad_name(a, &pypi_ecosystem, text,
                              "a name with optional extras and versions, such as rich or 'uvicorn[standard]>=0.30'");
}

bool
pip_is_archive(struct arena *a, const char *path)
{
    static const char *const endings[] = { ".whl", ".zip",    ".tar", ".tar.gz", ".tgz",    ".tar.bz2",
                                           ".tbz", ".tar.xz", ".txz", ".tlz",    ".tar.lz", ".tar.lzma" };
    path = text_lower(a, path);
    for (size_t i = 0; i < COUNT(endings); i++)
        if (text_ends(path, endings[i]))
            return true;
    return false;
}

static void
take_path(struct arena *a, const char *path, struct package *package)
{
    const char *extras = text_ends(path, "]") ? strrchr(path, '[') : NULL;
    package->source = extras ? text_slice(a, path, (size_t)(extras - path)) : path;
    if (extras)
        package->extras = text_slice(a, extras + 1, strlen(extras) - 2);
    package->origin = pip_is_archive(a, package->source) ? ORIGIN_FILE : ORIGIN_FOLDER;
}

static bool
is_url(const char *s)
{
    return url_like(s) || text_among(s, "file:* git+*");
}

static void
take_url(struct arena *a, const char *url, struct package *package)
{
    const char *path =
        text_or(text_after(url, "file://localhost"), text_or(text_after(url, "file://"), text_after(url, "file:")));
    package->source = url;
    package->origin = text_among(url, "git+* git:*") ? ORIGIN_GIT : ORIGIN_URL;
    if (path || !is_url(url))
        take_path(a, path ? url_decode(a, text_slice(a, path, strcspn(path, "#"))) : url, package);
}

/* The outline alone: what root is given must also pass registry/pypi/marker.h. */
static bool
marker_valid(const char *marker)
{
    return text_only(marker, TEXT_ALNUM " \t()<>=!~._-'\",*+/") && strpbrk(marker, "'\"");
}

/* Cuts the marker off. After a URL, which may hold ';' itself, a space must stand beside it. */
static bool
take_marker(char *spec, struct package *package)
{
    char *semicolon = strchr(spec, ';');
    while (semicolon && strstr(spec, "://") && semicolon[1] != ' ' && (semicolon == spec || semicolon[-1] != ' '))
        semicolon = strchr(semicolon + 1, ';');
    if (!semicolon)
        return true;
    *semicolon = '\0';
    package->conditional = true;
    package->marker = semicolon + 1;
    return marker_valid(semicolon + 1);
}

struct verdict
pip_spec(struct arena *a, const char *text, struct package *package)
{
    *package = (struct package){ .typed = text, .range = "" };
    char *spec = text_copy(a, text_replace(a, text, "\t", " "));
    if (strlen(spec) > MAX_SPEC || !text_eq(spec, text_printable(a, spec)) || !take_marker(spec, package))
        return bad(a, text);
    spec = text_trim(a, spec);
    if (!*spec || *spec == '-')
        return bad(a, text);
    if (is_url(spec)) {
        take_url(a, spec, package);
        return ALLOW;
    }

    const char *name = text_slice(a, spec, strspn(spec, TEXT_ALNUM "-_.")), *rest = spec + strlen(name);
    rest += strspn(rest, " ");
    if (*rest == '[' && rest[1 + strspn(rest + 1, TEXT_ALNUM "-_., ")] == ']') {
        package->extras = text_slice(a, rest + 1, strcspn(rest + 1, "]"));
        rest = strchr(rest, ']') + 1;
    }
    rest += strspn(rest, " ");
    bool named = pypi_ecosystem.name_valid(name);
    if (!named || *rest != '@') {
        take_path(a, spec, package);
        if (package->origin == ORIGIN_FILE || strchr(spec, '/') || *spec == '.')
            return ALLOW;
        package->origin = ORIGIN_REGISTRY;
        package->source = NULL;
    }
    package->name = pypi_ecosystem.name_normal(a, name);
    package->spelling = name;
    if (named && *rest == '@') {
        const char *url = text_trim(a, rest + 1);
        take_url(a, url, package);
        return (is_url(url) || strpbrk(url, "/")) && !strchr(url, ' ') ? ALLOW : bad(a, text);
    }
    bool bracketed = *rest == '(' && text_ends(rest, ")");
    package->range = text_trim(a, bracketed ? text_slice(a, rest + 1, strlen(rest) - 2) : rest);
    return named && pep440_range_valid(package->range) ? ALLOW : bad(a, text);
}
