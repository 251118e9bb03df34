/* The keys that the sections of several ecosystems have. */
#include "lib/base/date.h"
#include "lib/base/url.h"
#include "lib/policy/key.h"

/* A source's age until section_settle(). */
enum { INHERITED = -1 };

static bool
set_enabled(const struct assignment *to, struct error *error)
{
    return key_read_bool(to, &to->section->enabled, error);
}

static bool
set_min_name_age(const struct assignment *to, struct error *error)
{
    return key_read_duration(to, &to->section->upstream.min_name_age, error);
}

static bool
set_min_release_age(const struct assignment *to, struct error *error)
{
    return key_read_duration(to, &to->section->upstream.min_release_age, error);
}

static bool
add_allow(const struct assignment *to, struct error *error)
{
    return key_read_pattern(to, &to->section->allow, error);
}

static bool
add_deny(const struct assignment *to, struct error *error)
{
    return key_read_pattern(to, &to->section->deny, error);
}

static bool
add_only(const struct assignment *to, struct error *error)
{
    return key_read_pattern(to, &to->section->only, error);
}

static time_t
age_or_inherited(const struct json *source, const char *key)
{
    time_t seconds;
    if (!duration_parse(json_get_text(source, key), &seconds))
        return INHERITED;
    return seconds;
}

/* Every kind of scope that there is: a misplaced one shows where it belongs. */
static const char *
scope_forms(struct arena *a)
{
    strv forms = { 0 };
    EACH_ECOSYSTEM (e)
        if (e->schema && e->schema->scopes)
            PUSH(a, forms, e->schema->scopes->form);
    return strv_join(a, forms, " or ");
}

static bool
check_scope(const struct assignment *to, const char *scope, struct error *error)
{
    const struct scope_rule *rule = to->ecosystem->schema->scopes;
    if (!rule)
        return FAIL(error, "has a scope that is not %s", scope_forms(to->arena));
    if (!rule->valid(to->arena, scope))
        return FAIL(error, "has a scope that is not %s", rule->form);
    return true;
}

/* Such as file:/srv/repo or mirror+file:/etc/mirrors, which only the manager itself can read. */
static bool
has_other_transport(struct arena *a, const char *url)
{
    if (!url)
        return false;
    size_t len = strspn(url, TEXT_ALNUM "+-");
    if (len == 0 || !text_starts(url + len, ":/"))
        return false;
    return !text_among(text_lower(a, text_slice(a, url, len)), "http https");
}

/* As it is compared, or NULL. */
static const char *
read_source_url(const struct assignment *to, const char *url, struct error *error)
{
    struct arena *a = to->arena;
    enum plain_http plain_http = PLAIN_HTTP_ON_LOOPBACK;
    if (to->ecosystem->schema->signed_sources) {
        if (has_other_transport(a, url) && text_eq(url, url_redact(a, url)))
            return url;
        plain_http = PLAIN_HTTP_ANYWHERE;
    }
    if (!key_check_url(a, url, plain_http, error))
        return NULL;
    return url_base(a, url);
}

static bool
add_source(const struct assignment *to, struct error *error)
{
    const char *scope = json_get_text(to->value, "scope");
    if (scope && !check_scope(to, scope, error))
        return false;

    const char *url = read_source_url(to, json_get_text(to->value, "url"), error);
    if (!url)
        return false;

    struct registry source = {
        .url = url,
        .scope = scope,
        .min_name_age = age_or_inherited(to->value, "min_name_age"),
        .min_release_age = age_or_inherited(to->value, "min_release_age"),
        .min_locked_age = age_or_inherited(to->value, "min_locked_age"),
    };
    if (source.min_locked_age == INHERITED)
        source.min_locked_age = source.min_release_age;
    /* Where a release of today is trusted, so is a name of today. */
    if (source.min_release_age == 0 && source.min_name_age == INHERITED)
        source.min_name_age = 0;
    PUSH(to->arena, to->section->sources, source);
    return true;
}

static bool
add_foreign(const struct assignment *to, struct error *error)
{
    struct foreign foreign = { .source = json_get_text(to->value, "source"), .pin = json_get_text(to->value, "pin") };
    bool pinned = foreign.pin || text_starts(foreign.source, "sha256:");
    if (!foreign.source || !pinned)
        return FAIL(error, "needs a source and a pin");
    PUSH(to->arena, to->section->foreign, foreign);
    return true;
}

static const struct conf_key source_members[] = {
    { "url", CONF_TEXT },
    { "min_name_age", CONF_DURATION },
    { "min_release_age", CONF_DURATION },
    { "min_locked_age", CONF_DURATION },
    { "scope", CONF_TEXT },
    { 0 },
};

static const struct conf_key foreign_members[] = {
    { "source", CONF_TEXT },
    { "pin", CONF_TEXT },
    { 0 },
};

const struct policy_key section_keys[] = {
    { "enabled", CONF_BOOL, set_enabled },
    { "min_name_age", CONF_DURATION, set_min_name_age },
    { "min_release_age", CONF_DURATION, set_min_release_age },
    { "allow", CONF_TEXTS, add_allow },
    { "deny", CONF_TEXTS, add_deny },
    { "only", CONF_TEXTS, add_only },
    { "sources", CONF_GROUPS, add_source, source_members },
    { "foreign", CONF_GROUPS, add_foreign, foreign_members },
    { 0 },
};

static bool
read_registry_url(const struct assignment *to, const char **field, struct error *error)
{
    if (!key_check_url(to->arena, to->value->text, PLAIN_HTTP_ON_LOOPBACK, error))
        return false;
    *field = url_base(to->arena, to->value->text);
    return true;
}

bool
section_set_upstream(const struct assignment *to, struct error *error)
{
    return read_registry_url(to, &to->section->upstream.url, error);
}

bool
section_set_dates(const struct assignment *to, struct error *error)
{
    return read_registry_url(to, &to->section->dates, error);
}

bool
section_set_min_locked_age(const struct assignment *to, struct error *error)
{
    to->section->has_locked_age = true;
    return key_read_duration(to, &to->section->upstream.min_locked_age, error);
}

bool
section_add_unsafe_files(const struct assignment *to, struct error *error)
{
    return key_read_pattern(to, &to->section->unsafe_files, error);
}

void
section_settle(struct policy_section *section)
{
    if (!section->has_locked_age)
        section->upstream.min_locked_age = section->upstream.min_release_age;

    const struct registry general = section->upstream;
    EACH (source, section->sources) {
        if (source->min_name_age == INHERITED)
            source->min_name_age = general.min_name_age;
        if (source->min_release_age == INHERITED)
            source->min_release_age = general.min_release_age;
        if (source->min_locked_age == INHERITED)
            source->min_locked_age = general.min_locked_age;

        /* A source with the upstream's URL sets the upstream's ages. */
        if (!source->scope && text_eq(source->url, general.url))
            section->upstream = *source;
    }
}
