#include "registry/npm/names.h"

#include "registry/npm/foreign.h"
#include "registry/npm/semver.h"

/* Capitals and a few marks are no longer accepted for new names, but old packages have them. */
static bool
npm_name_valid(const char *name)
{
    static const char set[] = TEXT_ALNUM "-_.~!*'()";
    if (!name || strlen(name) > ECOSYSTEM_MAX_NAME)
        return false;
    if (*name != '@')
        return text_only(name, set) && !strchr("._-", *name);
    size_t scope = strspn(name + 1, set);
    return scope && name[1] != '.' && name[1 + scope] == '/' && text_only(name + scope + 2, set) &&
           name[scope + 2] != '.';
}

static const char *
npm_name_normal(struct arena *a, const char *name)
{
    return text_copy(a, name);
}

static bool
npm_version_valid(const char *version)
{
    return text_only(version, TEXT_ALNUM ".+-") && strlen(version) <= ECOSYSTEM_MAX_VERSION && semver_valid(version);
}

const struct ecosystem npm_ecosystem = {
    .name = "npm",
    .article = "an",
    .name_valid = npm_name_valid,
    .name_normal = npm_name_normal,
    .version_valid = npm_version_valid,
    .read_spec = npm_spec,
    .pin = "@",
    .copy_name = npm_copy_name,
    .split_git = npm_split_git,
    .replace_git_ref = npm_replace_git_ref,
    .repository_at = npm_repository_at,
    .served = true,
    .compare = semver_compare,
    .is_prerelease = semver_is_prerelease,
    .fits = semver_fits,
    .osv_name = "npm",
    .advisory_mark = 'n',
    .prefixes = (const char *const[]){ "node-", NULL },
    .suffixes = (const char *const[]){ "-node", "-js", ".js", "js", NULL },
};
