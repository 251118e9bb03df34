/* npm's half of lib/command/lockfile.h. */
#include "manager/npm/grammar/lockfile.h"
#include "lib/base/url.h"
#include "registry/npm/names.h"
#include "registry/npm/semver.h"

static bool
suits(const struct json *list, const char *value)
{
    bool listed = false, any = true;
    JSON_EACH (item, list) {
        if (text_eq(text_after(json_text(item), "!"), value))
            return false;
        listed |= text_among(json_text(item), "any") || text_eq(json_text(item), value);
        any &= text_starts(json_text(item), "!");
    }
    return !value || listed || any;
}

/* A registry's tarball lies at NAME/-/BASE-VERSION.tgz. That, not what the entry claims, is what gets fetched. */
static void
identify(struct arena *a, const char *resolved, struct package *package)
{
    const char *path = url_decode(a, text_slice(a, resolved, strcspn(resolved, "?#"))), *mark = strstr(path, "/-/");
    if (!mark || !text_ends(path, ".tgz"))
        return;
    const char *folder = text_slice(a, path, (size_t)(mark - path)), *base = text_basename(folder);
    const char *scope = text_basename(text_dirname(a, folder));
    const char *version = text_after(text_after(text_basename(path), base), "-");
    if (!version || strlen(version) < 4)
        return;
    package->name = *scope == '@' ? text_format(a, "%s/%s", scope, base) : base;
    package->range = text_slice(a, version, strlen(version) - 4);
}

static struct verdict
add_entry(struct arena *a, const char *folder, const struct json *entry, struct step *step)
{
    const char *version = text_or(json_get_text(entry, "version"), ""), *resolved = json_get_text(entry, "resolved");
    const char *name = text_or(json_get_text(entry, "name"), folder);
    if (json_get_bool(entry, "link") || (!*version && !resolved))
        return ALLOW;
    if (json_get_bool(entry, "inBundle") || json_get_bool(entry, "bundled")) {
        PUSH(a, step->bundled, (struct package){ .name = name, .alias = folder, .range = version, .locked = true });
        return ALLOW;
    }

    struct package package;
    bool fetched = resolved && text_among(resolved, "http://* https://*") && semver_valid(version);
    struct verdict v =
        npm_dependency(a, name, resolved && !fetched && !text_starts(version, "npm:") ? resolved : version, &package);
    if (verdict_stops(v))
        return v;
    package.locked = true;
    package.conditional = json_get_bool(entry, "optional");
    package.hashes = text_split(a, json_get_text(entry, "integrity"), " ");
    if (package.origin == ORIGIN_REGISTRY && resolved) {
        package.source = resolved;
        identify(a, resolved, &package);
    }
    if (package.origin == ORIGIN_REGISTRY &&
        (!npm_ecosystem.name_valid(package.name) || !semver_valid(package.range))) {
        if (!resolved)
            return ecosystem_bad_name(a, &npm_ecosystem, package.typed,
                                      "the lockfile anew with `npm install --package-lock-only`");
        package.origin = ORIGIN_URL;
        package.name = name;
    }
    package.alias = text_eq(package.name, folder) && package.origin == ORIGIN_REGISTRY ? NULL : folder;
    PUSH(a, step->packages, package);
    return ALLOW;
}

static struct verdict
add_tree(struct arena *a, const struct json *dependencies, struct step *step)
{
    struct verdict v = ALLOW;
    JSON_EACH (entry, json_is(dependencies, JSON_OBJECT) ? dependencies : NULL) {
        v = verdict_stops(v) ? v : add_entry(a, entry->key, entry, step);
        v = verdict_stops(v) ? v : add_tree(a, json_get(entry, "dependencies"), step);
    }
    return v;
}

struct verdict
lockfile_npm(struct arena *a, const struct json *lock, const char *cpu, struct step *step)
{
    const struct json *packages = json_get(lock, "packages");
    if (!json_is(packages, JSON_OBJECT))
        return add_tree(a, json_get(lock, "dependencies"), step);
    JSON_EACH (entry, packages) {
        const char *folder = NULL;
        for (const char *p = entry->key; (p = strstr(p, "node_modules/")); folder = p)
            p += strlen("node_modules/");
        bool elsewhere = cpu && json_get_bool(entry, "optional") &&
                         !(suits(json_get(entry, "os"), "linux") && suits(json_get(entry, "cpu"), cpu));
        struct verdict v = folder && !elsewhere ? add_entry(a, folder, entry, step) : ALLOW;
        if (verdict_stops(v))
            return v;
    }
    return ALLOW;
}

static void
add_dependencies(struct arena *a, const struct json *list, struct step *step)
{
    JSON_EACH (entry, json_is(list, JSON_OBJECT) ? list : NULL) {
        struct package package;
        add_dependencies(a, entry, step); /* overrides nest */
        if (!json_text(entry) ||
            verdict_stops(npm_dependency(a, npm_ecosystem.name_valid(entry->key) ? entry->key : "override", entry->text,
                                         &package)))
            continue;
        package.conditional = true;
        if (package.origin != ORIGIN_REGISTRY || package.alias)
            PUSH(a, step->packages, package);
    }
}

void
manifest_npm(struct arena *a, const struct json *manifest, struct step *step)
{
    JSON_EACH (list, manifest)
        if (text_among(list->key, "dependencies devDependencies optionalDependencies peerDependencies overrides"))
            add_dependencies(a, list, step);
}
