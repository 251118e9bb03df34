/* The part of manager/pip/grammar/lockfile.h that reads pyproject.toml. */
#include "manager/pip/grammar/lock_entry.h"
#include "manager/pip/grammar/lockfile.h"
#include "registry/pypi/names.h"

/* What comes from the registry is the index's business, and a local path is the caller's own. */
static void
add_remote_requirements(struct arena *a, const struct json *list, struct step *step)
{
    JSON_EACH (item, list) {
        if (!json_text(item))
            continue;
        struct package package;
        if (verdict_stops(pip_spec(a, json_text(item), &package)))
            continue;
        if (package.origin != ORIGIN_URL && package.origin != ORIGIN_GIT)
            continue;
        package.listed = true;
        PUSH(a, step->packages, package);
    }
}

static const char *
revision_of(const struct json *source)
{
    static const char *const keys[] = { "rev", "tag", "branch" };

    for (size_t i = 0; i < COUNT(keys); i++) {
        const char *revision = json_get_text(source, keys[i]);
        if (revision)
            return revision;
    }
    return NULL;
}

/* SOURCE is a table, or an array of tables for different machines. */
static void
add_source(struct arena *a, const char *name, const struct json *source, struct step *step)
{
    if (json_is(source, JSON_ARRAY)) {
        JSON_EACH (choice, source)
            add_source(a, name, choice, step);
        return;
    }

    struct package package = { .name = pypi_ecosystem.name_normal(a, name), .range = "", .listed = true };
    const char *git = json_get_text(source, "git");
    const char *url = json_get_text(source, "url");
    if (git)
        lock_entry_git(a, git, revision_of(source), &package);
    else if (url)
        lock_entry_source(a, ORIGIN_URL, url, &package);
    else
        return;
    PUSH(a, step->packages, package);
}

void
manifest_pyproject(struct arena *a, const struct json *project, bool for_uv, struct step *step)
{
    const struct json *metadata = json_get(project, "project");
    add_remote_requirements(a, json_get(metadata, "dependencies"), step);
    add_remote_requirements(a, json_get(json_get(project, "build-system"), "requires"), step);
    if (!for_uv)
        return;

    JSON_EACH (list, json_get(metadata, "optional-dependencies"))
        add_remote_requirements(a, list, step);
    JSON_EACH (list, json_get(project, "dependency-groups"))
        add_remote_requirements(a, list, step);

    const struct json *sources = json_get(json_get(json_get(project, "tool"), "uv"), "sources");
    if (!json_is(sources, JSON_OBJECT))
        return;
    JSON_EACH (source, sources)
        add_source(a, source->key, source, step);
}
