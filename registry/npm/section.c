#include "registry/npm/section.h"

#include "registry/npm/names.h"

static bool
add_scripts(const struct assignment *to, struct error *error)
{
    return key_read_pattern(to, &to->section->scripts, error);
}

static bool
set_unlisted_scripts(const struct assignment *to, struct error *error)
{
    return key_read_choice(to, "skip", "sandbox", &to->section->sandbox_scripts, error);
}

static const struct policy_key keys[] = {
    { "upstream", CONF_TEXT, section_set_upstream },
    { "dates", CONF_TEXT, section_set_dates },
    { "min_locked_age", CONF_DURATION, section_set_min_locked_age },
    { "scripts", CONF_TEXTS, add_scripts },
    { "unlisted_scripts", CONF_TEXT, set_unlisted_scripts },
    { "unsafe_files", CONF_TEXTS, section_add_unsafe_files },
    { 0 },
};

static bool
scope_valid(struct arena *a, const char *scope)
{
    return text_starts(scope, "@") && npm_ecosystem.name_valid(text_format(a, "%s/x", scope));
}

static bool
scope_contains(const char *scope, const char *name)
{
    return text_starts(text_after(name, scope), "/");
}

static const struct scope_rule scopes = {
    .form = "an npm scope such as \"@acme\"",
    .valid = scope_valid,
    .contains = scope_contains,
};

const struct section_schema npm_schema = {
    .keys = keys,
    .defaults = "enabled = true; unlisted_scripts = \"sandbox\"; min_name_age = \"30d\"; min_release_age = \"7d\";",
    .scopes = &scopes,
};
