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
    package->source = path;
    const char *bracket = strrchr(path, '[');
    if (bracket && text_ends(path, "]")) {
        package->source = text_slice(a, path, (size_t)(bracket - path));
        package->extras = text_slice(a, bracket + 1, strlen(bracket) - strlen("[]"));
    }
    package->origin = pip_is_archive(a, package->source) ? ORIGIN_FILE : ORIGIN_DIRECTORY;
}

static bool
is_url(const char *s)
{
    return url_like(s) || text_among(s, "file:* git+*");
}

/* NULL unless URL is a local file's. */
static const char *
path_in_url(struct arena *a, const char *url)
{
    static const char *const starts[] = { "file://localhost", "file://", "file:" };
    for (size_t i = 0; i < COUNT(starts); i++) {
        const char *path = text_after(url, starts[i]);
        if (path)
            return url_decode(a, text_slice(a, path, strcspn(path, "#")));
    }
    return NULL;
}

static void
take_url(struct arena *a, const char *url, struct package *package)
{
    const char *path = path_in_url(a, url);
    if (path) {
        take_path(a, path, package);
        return;
    }
    package->source = url;
    package->origin = text_among(url, "git+* git:*") ? ORIGIN_GIT : ORIGIN_URL;
}

/* The outline alone: what root is given must also pass registry/pypi/marker.h. */
static bool
marker_valid(const char *marker)
{
    return text_only(marker, TEXT_ALNUM " \t()<>=!~._-'\",*+/") && strpbrk(marker, "'\"");
}

/* The ';' before the marker, or NULL. After a URL, which may hold ';' itself, a space must stand beside it. */
static char *
find_marker(char *spec)
{
    if (!strstr(spec, "://"))
        return strchr(spec, ';');
    for (char *semicolon = strchr(spec, ';'); semicolon; semicolon = strchr(semicolon + 1, ';')) {
        bool space_before = semicolon > spec && semicolon[-1] == ' ';
        if (space_before || semicolon[1] == ' ')
            return semicolon;
    }
    return NULL;
}

/* Cuts the marker off. False if it is malformed. */
static bool
take_marker(char *spec, struct package *package)
{
    char *semicolon = find_marker(spec);
    if (!semicolon)
        return true;
    *semicolon = '\0';
    package->conditional = true;
    package->marker = semicolon + 1;
    return marker_valid(package->marker);
}

static const char *
skip_spaces(const char *s)
{
    return s + strspn(s, " ");
}

/* Takes "[EXTRAS]" if TEXT starts with that, and returns the rest. */
static const char *
take_extras(struct arena *a, const char *text, struct package *package)
{
    const char *extras = text_after(text, "[");
    if (!extras)
        return text;
    size_t len = strspn(extras, TEXT_ALNUM "-_., ");
    if (extras[len] != ']')
        return text;
    package->extras = text_slice(a, extras, len);
    return extras + len + 1;
}

static void
take_name(struct arena *a, const char *name, struct package *package)
{
    package->name = pypi_ecosystem.name_normal(a, name);
    package->spelling = name;
}

/* What follows "NAME @". False if it is neither a URL nor a path. */
static bool
take_location(struct arena *a, const char *location, struct package *package)
{
    if (is_url(location))
        take_url(a, location, package);
    else
        take_path(a, location, package);

    if (strchr(location, ' '))
        return false;
    return is_url(location) || strchr(location, '/');
}

/* False, and no source is set, if pip would not take SPEC for a path. */
static bool
take_if_path(struct arena *a, const char *spec, struct package *package)
{
    take_path(a, spec, package);
    if (package->origin == ORIGIN_FILE || strchr(spec, '/') || text_starts(spec, "."))
        return true;
    package->origin = ORIGIN_REGISTRY;
    package->source = NULL;
    return false;
}

static bool
take_range(struct arena *a, const char *range, struct package *package)
{
    if (text_starts(range, "(") && text_ends(range, ")"))
        range = text_slice(a, range + 1, strlen(range) - strlen("()"));
    package->range = text_trim(a, range);
    return pep440_range_valid(package->range);
}

/* SPEC has no marker, and no space around it. False if it is malformed. */
static bool
take_requirement(struct arena *a, const char *spec, struct package *package)
{
    if (!*spec || *spec == '-')
        return false;
    if (is_url(spec)) {
        take_url(a, spec, package);
        return true;
    }

    const char *name = text_slice(a, spec, strspn(spec, TEXT_ALNUM "-_."));
    const char *rest = skip_spaces(spec + strlen(name));
    rest = skip_spaces(take_extras(a, rest, package));
    bool named = pypi_ecosystem.name_valid(name);
    if (named && *rest == '@') {
        take_name(a, name, package);
        return take_location(a, text_trim(a, rest + 1), package);
    }
    if (take_if_path(a, spec, package))
        return true;

    take_name(a, name, package);
    if (!take_range(a, rest, package))
        return false;
    return named;
}

struct verdict
pip_spec(struct arena *a, const char *text, struct package *package)
{
    *package = (struct package){ .typed = text, .range = "" };
    char *spec = text_copy(a, text_replace(a, text, "\t", " "));
    if (strlen(spec) > MAX_SPEC || !text_eq(spec, text_printable(a, spec)))
        return bad(a, text);
    if (!take_marker(spec, package))
        return bad(a, text);
    if (!take_requirement(a, text_trim(a, spec), package))
        return bad(a, text);
    return ALLOW;
}
