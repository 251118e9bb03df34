#include "registry/pypi/names.h"

#include "registry/pypi/foreign.h"
#include "registry/pypi/import_names.h"
#include "registry/pypi/pep440.h"
#include "registry/pypi/section.h"

static bool
pip_name_valid(const char *name)
{
    if (!text_only(name, TEXT_ALNUM "-_.") || strlen(name) > ECOSYSTEM_MAX_NAME)
        return false;
    char last = name[strlen(name) - 1];
    return strchr(TEXT_ALNUM, *name) && strchr(TEXT_ALNUM, last);
}

/* PEP 503: lower case, with one hyphen for each run of separators. */
static const char *
pip_name_normal(struct arena *a, const char *name)
{
    char *normal = text_lower(a, name);
    char *to = normal;
    for (const char *from = normal; *from; from++)
        if (!strchr("-_.", *from))
            *to++ = *from;
        else if (to == normal || to[-1] != '-')
            *to++ = '-';
    *to = '\0';
    return normal;
}

static bool
pip_version_valid(const char *version)
{
    return text_only(version, TEXT_ALNUM ".+-_!") && strlen(version) <= ECOSYSTEM_MAX_VERSION && pep440_valid(version);
}

const struct ecosystem pypi_ecosystem = {
    .name = "pip",
    .article = "a",
    .schema = &pypi_schema,
    .name_valid = pip_name_valid,
    .name_normal = pip_name_normal,
    .version_valid = pip_version_valid,
    .read_spec = pip_spec,
    .pin = "==",
    .copy_name = pypi_copy_name,
    .url_at_digest = pypi_url_at_digest,
    .split_git = pypi_split_git,
    .replace_git_ref = pypi_replace_git_ref,
    .repository_at = pypi_repository_at,
    .served = true,
    .compare = pep440_compare,
    .is_prerelease = pep440_is_prerelease,
    .fits = pep440_fits,
    .osv_name = "pypi",
    .advisory_mark = 'p',
    .prefixes = (const char *const[]){ "python3-", "python-", "py-", "py", NULL },
    .suffixes = (const char *const[]){ "-python3", "-python", "-py", "py", NULL },
    .import_names = pypi_import_names,
};
