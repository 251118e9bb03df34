/* Python's half of lib/command/lockfile.h. */
#include "manager/pip/grammar/lockfile.h"
#include "lib/base/url.h"
#include "registry/pypi/names.h"

static struct verdict
start_entry(struct arena *a, const struct json *entry, struct package *package)
{
    const char *name = json_get_text(entry, "name");
    *package = (struct package){ .typed = name, .range = "", .listed = true, .locked = true };
    if (!pypi_ecosystem.name_valid(name))
        return ecosystem_bad_name(a, &pypi_ecosystem, text_or(name, ""), "the lockfile anew");
    package->name = pypi_ecosystem.name_normal(a, name);
    return ALLOW;
}

/* A file is known by its digest. One that has none is known by its address alone. */
static void
add_file(struct arena *a, const struct json *file, struct package *package)
{
    const char *hash =
        text_or(text_after(json_get_text(file, "hash"), "sha256:"), json_get_text(json_get(file, "hashes"), "sha256"));
    const char *place = text_or(json_get_text(file, "url"), json_get_text(file, "path"));
    if (hash || place)
        PUSH(a, package->hashes, hash ? text_lower(a, hash) : place);
    package->source = text_or(package->source, place);
}

static struct verdict
add_release(struct arena *a, const struct json *entry, struct package package, struct step *step)
{
    const char *version = json_get_text(entry, "version");
    if (!pypi_ecosystem.version_valid(version))
        return ecosystem_bad_name(a, &pypi_ecosystem, package.name, "its exact version into the lockfile");
    package.range = text_format(a, "==%s", version);
    package.typed = text_format(a, "%s%s", package.name, package.range);
    add_file(a, json_get(entry, "sdist"), &package);
    JSON_EACH (wheel, json_get(entry, "wheels"))
        add_file(a, wheel, &package);
    PUSH(a, step->packages, package);
    return ALLOW;
}

static void
add_source(struct arena *a, struct package package, enum origin origin, const char *source, struct step *step)
{
    package.origin = origin;
    package.source = source;
    package.typed = url_like(source) ? text_format(a, "%s @ %s", package.name, source) : source;
    PUSH(a, step->packages, package);
}

static const char *
git_source(struct arena *a, const char *url, const char *revision)
{
    url = text_slice(a, url, strcspn(url, "?#"));
    return text_format(a, "git+%s%s%s", text_or(text_after(url, "git+"), url), revision ? "@" : "",
                       text_or(revision, ""));
}

struct verdict
lockfile_uv(struct arena *a, const struct json *lock, struct step *step)
{
    JSON_EACH (entry, json_get(lock, "package")) {
        const struct json *source = json_get(entry, "source");
        const char *git = json_get_text(source, "git"), *url = json_get_text(source, "url"),
                   *registry = json_get_text(source, "registry");
        struct package package;
        struct verdict v = start_entry(a, entry, &package);
        if (verdict_stops(v))
            return v;
        if (git)
            add_source(a, package, ORIGIN_GIT, git_source(a, git, text_after(strchr(git, '#'), "#")), step);
        else if (url)
            add_source(a, package, ORIGIN_URL, url, step);
        else if (registry && url_like(registry) && verdict_stops(v = add_release(a, entry, package, step)))
            return v;
    }
    return ALLOW;
}

struct verdict
lockfile_pylock(struct arena *a, const struct json *lock, const char *folder, struct step *step)
{
    JSON_EACH (entry, json_get(lock, "packages")) {
        const struct json *vcs = json_get(entry, "vcs"), *archive = json_get(entry, "archive");
        const char *directory = json_get_text(json_get(entry, "directory"), "path"),
                   *path = json_get_text(archive, "path");
        const char *marker = json_get_text(entry, "marker");
        struct package package;
        struct verdict v = start_entry(a, entry, &package);
        if (verdict_stops(v))
            return v;
        package.conditional = marker != NULL;
        package.marker = marker;
        if (vcs)
            add_source(a, package, ORIGIN_GIT,
                       git_source(a, text_or(json_get_text(vcs, "url"), ""), json_get_text(vcs, "commit-id")), step);
        else if (directory || path)
            add_source(a, package, path ? ORIGIN_FILE : ORIGIN_FOLDER, text_path(a, folder, text_or(path, directory)),
                       step);
        else if (archive)
            add_source(a, package, ORIGIN_URL, text_or(json_get_text(archive, "url"), "?"), step);
        else if (verdict_stops(v = add_release(a, entry, package, step)))
            return v;
        if (marker)
            step->packages.v[step->packages.n - 1].typed =
                text_format(a, "%s ; %s", step->packages.v[step->packages.n - 1].typed, marker);
    }
    return ALLOW;
}

static void
add_requirements(struct arena *a, const struct json *list, struct step *step)
{
    JSON_EACH (item, list) {
        struct package package;
        if (!json_text(item) || verdict_stops(pip_spec(a, item->text, &package)) || package.origin < ORIGIN_URL)
            continue;
        package.listed = true;
        PUSH(a, step->packages, package);
    }
}

static void
add_uv_source(struct arena *a, const char *name, const struct json *source, struct step *step)
{
    struct package package = { .name = pypi_ecosystem.name_normal(a, name), .range = "", .listed = true };
    const char *git = json_get_text(source, "git"), *url = json_get_text(source, "url");
    const char *revision =
        text_or(json_get_text(source, "rev"), text_or(json_get_text(source, "tag"), json_get_text(source, "branch")));
    if (git || url)
        add_source(a, package, git ? ORIGIN_GIT : ORIGIN_URL, git ? git_source(a, git, revision) : url, step);
    JSON_EACH (choice, json_is(source, JSON_ARRAY) ? source : NULL)
        add_uv_source(a, name, choice, step);
}

void
manifest_pyproject(struct arena *a, const struct json *project, bool for_uv, struct step *step)
{
    const struct json *sources = json_get(json_get(json_get(project, "tool"), "uv"), "sources");
    add_requirements(a, json_get(json_get(project, "project"), "dependencies"), step);
    add_requirements(a, json_get(json_get(project, "build-system"), "requires"), step);
    if (!for_uv)
        return;
    JSON_EACH (list, json_get(json_get(project, "project"), "optional-dependencies"))
        add_requirements(a, list, step);
    JSON_EACH (list, json_get(project, "dependency-groups"))
        add_requirements(a, list, step);
    JSON_EACH (source, json_is(sources, JSON_OBJECT) ? sources : NULL)
        add_uv_source(a, source->key, source, step);
}

static void
add_index(struct arena *a, const char *url, enum option_class class, const char *where, struct step *step)
{
    if (url && url_like(url) && !text_starts(url, "file:"))
        PUSH(a, step->indexes, (struct index_use){ .url = url, .class = class, .where = where });
}

void
manifest_uv_settings(struct arena *a, const struct json *settings, const char *where, struct step *step)
{
    add_index(a, json_get_text(settings, "index-url"), OPTION_INDEX, where, step);
    JSON_EACH (index, json_get(settings, "index"))
        add_index(a, json_get_text(index, "url"), json_get_bool(index, "default") ? OPTION_INDEX : OPTION_MORE_INDEX,
                  where, step);
    JSON_EACH (url, json_get(settings, "extra-index-url"))
        add_index(a, json_text(url), OPTION_MORE_INDEX, where, step);
    JSON_EACH (url, json_get(settings, "find-links"))
        add_index(a, json_text(url), OPTION_LINKS, where, step);
    if (json_get(settings, "pip") && !text_eq(settings->key, "pip"))
        manifest_uv_settings(a, json_get(settings, "pip"), where, step);
}
