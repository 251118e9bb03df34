#include "registry/apt/section.h"

static bool
add_protected(const struct assignment *to, struct error *error)
{
    return key_read_pattern(to, &to->section->protected, error);
}

static const struct policy_key keys[] = {
    { "protected", CONF_TEXTS, add_protected },
    { 0 },
};

const struct section_schema apt_schema = {
    .keys = keys,
    .defaults = "enabled = true; min_release_age = \"7d\"; "
                "protected = [ \"sudo\", \"sudo-ldap\", \"sudo-rs\", \"pkgwicket\" ];",
    .signed_sources = true,
};
