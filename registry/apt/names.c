#include "registry/apt/names.h"

static bool
apt_name_valid(const char *name)
{
    return text_only(name, TEXT_LOWER TEXT_DIGITS "+-.") && strchr(TEXT_LOWER TEXT_DIGITS, *name) &&
           strlen(name) <= ECOSYSTEM_MAX_NAME;
}

static bool
apt_version_valid(const char *version)
{
    return text_only(version, TEXT_ALNUM ".+-:~") && strchr(TEXT_DIGITS, *version) &&
           strlen(version) <= ECOSYSTEM_MAX_VERSION;
}

static const char *
apt_name_normal(struct arena *a, const char *name)
{
    return text_lower(a, name);
}

bool
apt_range_valid(const char *range)
{
    /* A final '-' after a version would tell apt to remove the package. */
    if (text_ends(range, "-"))
        return false;
    if (*range == '=')
        return text_only(range + 1, TEXT_ALNUM ".+-:~*");
    if (*range == '/')
        return text_only(range + 1, TEXT_ALNUM ".-_");
    return !*range;
}

struct verdict
apt_spec(struct arena *a, const char *text, struct package *package)
{
    *package = (struct package){ .typed = text, .range = "" };
    if (*text != '-' && (strchr("./", *text) || text_ends(text, ".deb") || strstr(text, "://")) && *text &&
        text_eq(text, text_printable(a, text))) {
        package->origin = strstr(text, "://") ? ORIGIN_URL : ORIGIN_FILE;
        package->source = text;
        if (text_ends(text, ".deb") && package->origin == ORIGIN_FILE)
            return ALLOW;
        return verdict_stop(a, REASON_FOREIGN_SOURCE,
                            "Name a package, or download a .deb file, which a person can approve.",
                            "\"%.200s\" is not a package of apt's archives.", text);
    }
    const char *rest = text + strcspn(text, ":=/");
    package->name = text_slice(a, text, (size_t)(rest - text));
    if (*rest == ':' && strspn(rest + 1, TEXT_LOWER TEXT_DIGITS)) {
        package->architecture = text_slice(a, rest + 1, strspn(rest + 1, TEXT_LOWER TEXT_DIGITS));
        rest += 1 + strlen(package->architecture);
    }
    package->range = rest;
    if (apt_ecosystem.name_valid(package->name) && apt_range_valid(rest) && strlen(text) < 500)
        return ALLOW;
    return ecosystem_bad_name(
        a, &apt_ecosystem, text,
        "a literal name in lower case, such as jq, jq=1.6-2 or jq/stable; patterns are not expanded");
}

static const char *
apt_copy_name(struct arena *a, const char *name)
{
    return ecosystem_copy_name(a, name, ".deb");
}

const struct ecosystem apt_ecosystem = {
    .name = "apt",
    .article = "an",
    .name_valid = apt_name_valid,
    .name_normal = apt_name_normal,
    .version_valid = apt_version_valid,
    .read_spec = apt_spec,
    .pin = "=",
    .copy_name = apt_copy_name,
};
