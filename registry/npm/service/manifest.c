#include "registry/npm/service/manifest.h"

#include "lib/command/step.h"
#include "registry/npm/names.h"

static bool
is_bundled(const struct json *entry, const char *name)
{
    JSON_EACH (list, entry) {
        if (!text_among(list->key, "bundleDependencies bundledDependencies"))
            continue;
        JSON_EACH (item, list)
            if (text_eq(json_text(item), name))
                return true;
    }
    return false;
}

packagev
npm_manifest_dependencies(struct arena *a, const struct json *entry, const char *lists, bool odd)
{
    packagev all = { 0 };
    JSON_EACH (list, entry) {
        JSON_EACH (item, text_among(list->key, lists) && json_is(list, JSON_OBJECT) ? list : NULL) {
            const char *range = json_text(item);
            struct package package;
            if (!range || (odd && !strpbrk(range, ":/tT") && range[strspn(range, " ")] != '.') ||
                is_bundled(entry, item->key))
                continue;
            /* npm takes a source under any name, so one under a malformed name must be seen too. */
            const char *name = npm_ecosystem.name_valid(item->key) ? item->key : odd ? "unnamed" : NULL;
            if (!name || verdict_stops(npm_dependency(a, name, range, &package)))
                continue;
            package.conditional = !text_eq(list->key, "dependencies");
            PUSH(a, all, package);
        }
    }
    return all;
}

/* npm decodes the path of a file: URL. */
bool
npm_path_leaves_package(const char *path)
{
    return *path == '/' || *path == '~' || strstr(path, "..") || strpbrk(path, "%\\");
}

packagev
npm_manifest_foreign(struct arena *a, const struct json *entry)
{
    packagev odd = npm_manifest_dependencies(a, entry, NPM_INSTALLED_LISTS, true), foreign = { 0 };
    EACH (package, odd)
        if (package->origin >= ORIGIN_URL || (package->source && npm_path_leaves_package(package->source)))
            PUSH(a, foreign, *package);
    return foreign;
}

bool
npm_manifest_has_scripts(const struct json *entry)
{
    JSON_EACH (script, json_get(entry, "scripts"))
        if (text_among(script->key, "preinstall install postinstall"))
            return true;
    return json_get_bool(entry, "hasInstallScript") || json_get_bool(entry, "gypfile");
}

const char *
npm_manifest_tarball(const struct json *entry)
{
    return json_get_text(json_get(entry, "dist"), "tarball");
}
