#include "lib/policy/ecosystem.h"

#include "registry/npm/semver.h"
#include "registry/pypi/pep440.h"

enum { MAX_NAME = 214, MAX_VERSION = 256 };

static bool
apt_name_valid(const char *name)
{
    return text_only(name, TEXT_LOWER TEXT_DIGITS "+-.") && strchr(TEXT_LOWER TEXT_DIGITS, *name) &&
           strlen(name) <= MAX_NAME;
}

static bool
apt_version_valid(const char *version)
{
    return text_only(version, TEXT_ALNUM ".+-:~") && strchr(TEXT_DIGITS, *version) && strlen(version) <= MAX_VERSION;
}

static const char *
apt_name_normal(struct arena *a, const char *name)
{
    return text_lower(a, name);
}

static bool
pip_name_valid(const char *name)
{
    return text_only(name, TEXT_ALNUM "-_.") && strchr(TEXT_ALNUM, *name) &&
           strchr(TEXT_ALNUM, name[strlen(name) - 1]) && strlen(name) <= MAX_NAME;
}

static const char *
pip_name_normal(struct arena *a, const char *name)
{
    char *normal = text_lower(a, name), *to = normal;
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
    return text_only(version, TEXT_ALNUM ".+-_!") && strlen(version) <= MAX_VERSION && pep440_valid(version);
}

/* Capitals and a few marks are no longer accepted for new names, but old packages have them. */
static bool
npm_name_valid(const char *name)
{
    static const char set[] = TEXT_ALNUM "-_.~!*'()";
    if (!name || strlen(name) > MAX_NAME)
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
    return text_only(version, TEXT_ALNUM ".+-") && strlen(version) <= MAX_VERSION && semver_valid(version);
}

const struct ecosystem_info ecosystems[ECO_COUNT] = {
    [ECO_APT] = { "apt", apt_name_valid, apt_name_normal, apt_version_valid, NULL, NULL, NULL, "=" },
    [ECO_PIP] = { "pip", pip_name_valid, pip_name_normal, pip_version_valid, pep440_compare, pep440_is_prerelease,
                  pep440_fits, "==" },
    [ECO_NPM] = { "npm", npm_name_valid, npm_name_normal, npm_version_valid, semver_compare, semver_is_prerelease,
                  semver_fits, "@" },
};

enum ecosystem
ecosystem_named(const char *name)
{
    for (enum ecosystem e = ECO_APT; e < ECO_COUNT; e++)
        if (text_eq(name, ecosystems[e].name))
            return e;
    return ECO_NONE;
}

bool
ecosystem_same_version(enum ecosystem ecosystem, const char *x, const char *y)
{
    return text_eq(x, y) || (x && y && ecosystems[ecosystem].compare && ecosystems[ecosystem].compare(x, y) == 0);
}
