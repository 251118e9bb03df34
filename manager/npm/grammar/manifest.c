/* The part of manager/npm/grammar/lockfile.h that reads package.json. */
#include "manager/npm/grammar/lockfile.h"
#include "registry/npm/names.h"

static void
add_dependency(struct arena *a, const char *key, const char *spec, struct step *step)
{
    /* An override's key may be "." or have a range in it. */
    const char *name = key;
    if (!npm_ecosystem.name_valid(key))
        name = "override";

    struct package package;
    if (verdict_stops(npm_dependency(a, name, spec, &package)))
        return;
    if (package.origin == ORIGIN_REGISTRY && !package.alias)
        return;
    package.conditional = true;
    PUSH(a, step->packages, package);
}

static void
add_dependencies(struct arena *a, const struct json *list, struct step *step)
{
    if (!json_is(list, JSON_OBJECT))
        return;
    JSON_EACH (entry, list) {
        if (json_text(entry))
            add_dependency(a, entry->key, json_text(entry), step);
        else
            add_dependencies(a, entry, step); /* overrides nest */
    }
}

void
manifest_npm(struct arena *a, const struct json *manifest, struct step *step)
{
    JSON_EACH (list, manifest)
        if (text_among(list->key, "dependencies devDependencies optionalDependencies peerDependencies overrides"))
            add_dependencies(a, list, step);
}
