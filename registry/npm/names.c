#include "registry/npm/names.h"

#include "registry/npm/foreign.h"
#include "registry/npm/section.h"
#include "registry/npm/semver.h"

/* Capitals and a few marks are no longer accepted for new names, but old packages have them. */
#define NAME_CHARACTERS TEXT_ALNUM "-_.~!*'()"

/* "scope/name", without the '@'. */
static bool
scoped_name_valid(const char *scope)
{
    size_t scope_len = strspn(scope, NAME_CHARACTERS);
    if (!scope_len || *scope == '.')
        return false;
    const char *name = text_after(scope + scope_len, "/");
    return text_only(name, NAME_CHARACTERS) && *name != '.';
}

static bool
npm_name_valid(const char *name)
{
    if (!name || strlen(name) > ECOSYSTEM_MAX_NAME)
        return false;
    if (*name == '@')
        return scoped_name_valid(name + 1);
    return text_only(name, NAME_CHARACTERS) && !strchr("._-", *name);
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
    .schema = &npm_schema,
    .name_valid = npm_name_valid,
    .name_normal = npm_name_normal,
    .case_sensitive = true,
    .version_valid = npm_version_valid,
    .read_spec = npm_spec,
    .pin = "@",
    .bare_version_is_exact = true,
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
    .describing_scope = "@types/",
};
