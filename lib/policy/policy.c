#include "lib/policy/policy.h"

#include "lib/base/date.h"
#include "lib/base/digest.h"
#include "lib/base/url.h"
#include "registry/apt/names.h"
#include "registry/npm/names.h"

#include <strings.h>

static const struct conf_key source_keys[] = { { "url", CONF_TEXT, NULL },
                                               { "min_name_age", CONF_DURATION, NULL },
                                               { "min_release_age", CONF_DURATION, NULL },
                                               { "scope", CONF_TEXT, NULL },
                                               { 0 } };
static const struct conf_key foreign_keys[] = { { "source", CONF_TEXT, NULL }, { "pin", CONF_TEXT, NULL }, { 0 } };
static const struct conf_key log_keys[] = { { "url", CONF_TEXT, NULL }, { "syslog", CONF_BOOL, NULL }, { 0 } };

#define COMMON_KEYS                                                                                                    \
    { "enabled", CONF_BOOL, NULL }, { "min_name_age", CONF_DURATION, NULL },                                           \
        { "min_release_age", CONF_DURATION, NULL }, { "allow", CONF_TEXTS, NULL }, { "deny", CONF_TEXTS, NULL },       \
        { "only", CONF_TEXTS, NULL }, { "sources", CONF_GROUPS, source_keys },                                         \
    {                                                                                                                  \
        "foreign", CONF_GROUPS, foreign_keys                                                                           \
    }

static const struct conf_key apt_keys[] = { COMMON_KEYS, { "protected", CONF_TEXTS, NULL }, { 0 } };
static const struct conf_key pip_keys[] = { COMMON_KEYS,
                                            { "upstream", CONF_TEXT, NULL },
                                            { "dates", CONF_TEXT, NULL },
                                            { "build", CONF_TEXTS, NULL },
                                            { "unlisted_builds", CONF_TEXT, NULL },
                                            { "unsafe_files", CONF_TEXTS, NULL },
                                            { "break_system_packages", CONF_BOOL, NULL },
                                            { 0 } };
static const struct conf_key npm_keys[] = {
    COMMON_KEYS,
    { "upstream", CONF_TEXT, NULL },
    { "dates", CONF_TEXT, NULL },
    { "scripts", CONF_TEXTS, NULL },
    { "unsafe_files", CONF_TEXTS, NULL },
    { 0 },
};
static const struct conf_key top_keys[] = {
    { "version", CONF_NUMBER, NULL },
    { "mode", CONF_TEXT, NULL },
    { "exempt", CONF_TEXTS, NULL },
    { "approvers", CONF_TEXTS, NULL },
    { "unknown_ecosystems", CONF_TEXT, NULL },
    { "max_names", CONF_NUMBER, NULL },
    { "time_limit", CONF_DURATION, NULL },
    { "as_of", CONF_TEXT, NULL },
    { "hold_hint", CONF_TEXT, NULL },
    { "lookalikes", CONF_BOOL, NULL },
    { "ignore_advisories", CONF_TEXTS, NULL },
    { "path", CONF_TEXTS, NULL },
    { "port", CONF_NUMBER, NULL },
    { "run_id", CONF_TEXT, NULL },
    { "log", CONF_GROUP, log_keys },
    { "apt", CONF_GROUP, apt_keys },
    { "pip", CONF_GROUP, pip_keys },
    { "npm", CONF_GROUP, npm_keys },
    { 0 },
};

static const char defaults[] =
    "mode = \"enforce\"; unknown_ecosystems = \"refuse\"; max_names = 100; time_limit = \"600s\"; lookalikes = true;"
    "port = 947; log = { syslog = true; };"
    "apt = { enabled = true; min_release_age = \"7d\"; protected = [ \"sudo\", \"sudo-ldap\", \"sudo-rs\", "
    "\"pkgwicket\" ]; };"
    "pip = { enabled = true; break_system_packages = true; unlisted_builds = \"sandbox\"; "
    "min_name_age = \"30d\"; min_release_age = \"7d\"; };"
    "npm = { enabled = true; min_name_age = \"30d\"; min_release_age = \"7d\"; };";

enum { INHERITED = -1 };

static bool
choice(const char *text, const char *off, const char *on, bool *value, struct error *error)
{
    *value = strcasecmp(text, on) == 0;
    return *value || strcasecmp(text, off) == 0 || FAIL(error, "must be \"%s\" or \"%s\"", off, on);
}

static bool
in_range(const char *text, long long most, long long *value, struct error *error)
{
    return (text_number(text, value) && *value >= 1 && *value <= most) || FAIL(error, "must be from 1 to %lld", most);
}

static time_t
seconds_or(const char *text, time_t fallback)
{
    time_t seconds;
    return duration_parse(text, &seconds) ? seconds : fallback;
}

static bool
address(struct arena *a, const char *text, bool any_host, const char **base, struct error *error)
{
    struct url url;
    if (!url_parse(a, text, &url) || !(any_host || url_is_secure(&url)))
        return FAIL(error, "needs an HTTPS address, or a plain HTTP one on loopback");
    if (url.userinfo)
        return FAIL(error, "holds credentials, which everyone could read here; put them in network.conf");
    if (url_is_gate(text))
        return FAIL(error, "is the gate's own address");
    *base = url_base(a, text);
    return true;
}

static bool
add_source(struct arena *a, struct policy_section *p, const struct ecosystem *e, const struct json *value,
           struct error *error)
{
    struct registry source = { .scope = json_get_text(value, "scope") };
    source.min_release_age = seconds_or(json_get_text(value, "min_release_age"), INHERITED);
    source.min_name_age = seconds_or(json_get_text(value, "min_name_age"), source.min_release_age ? INHERITED : 0);
    if (source.scope &&
        (e != &npm_ecosystem || *source.scope != '@' || !e->name_valid(text_format(a, "%s/x", source.scope))))
        return FAIL(error, "has a scope that is not an npm scope such as \"@acme\"");
    if (!address(a, json_get_text(value, "url"), e == &apt_ecosystem, &source.url, error))
        return false;
    PUSH(a, p->sources, source);
    return true;
}

static bool
apply_ecosystem(struct arena *a, struct policy_section *p, const struct ecosystem *e, const char *key,
                const struct json *value, struct error *error)
{
    const struct {
        const char *key;
        struct patterns *list;
    } lists[] = { { "allow", &p->allow },
                  { "deny", &p->deny },
                  { "only", &p->only },
                  { "scripts", &p->scripts },
                  { "build", &p->build },
                  { "protected", &p->protected },
                  { "unsafe_files", &p->unsafe_files } };
    for (size_t i = 0; i < COUNT(lists); i++)
        if (text_eq(key, lists[i].key))
            return patterns_add(a, lists[i].list, e, value->text, error);

    if (text_eq(key, "unlisted_builds"))
        return choice(value->text, "hold", "sandbox", &p->sandbox_builds, error);
    if (text_eq(key, "sources"))
        return add_source(a, p, e, value, error);
    if (text_among(key, "upstream dates"))
        return address(a, value->text, false, *key == 'd' ? &p->dates : &p->upstream.url, error);
    if (text_eq(key, "foreign")) {
        PUSH(a, p->foreign, (struct foreign){ json_get_text(value, "source"), json_get_text(value, "pin") });
        const struct foreign *added = &p->foreign.v[p->foreign.n - 1];
        return (added->source && (added->pin || text_starts(added->source, "sha256:"))) ||
               FAIL(error, "needs a source and a pin");
    }
    if (!value->text)
        *(text_eq(key, "enabled") ? &p->enabled : &p->break_system_packages) = value->type == JSON_TRUE;
    else
        *(text_eq(key, "min_name_age") ? &p->upstream.min_name_age : &p->upstream.min_release_age) =
            seconds_or(value->text, 0);
    return true;
}

static bool
apply_checked(struct arena *a, struct policy *p, const char *key, const char *text, struct error *error)
{
    long long version;
    const char *base;
    if (text_eq(key, "version"))
        return in_range(text, POLICY_VERSION, &version, error);
    if (text_eq(key, "mode"))
        return choice(text, "enforce", "observe", &p->observe, error);
    if (text_eq(key, "unknown_ecosystems"))
        return choice(text, "refuse", "pass", &p->pass_unknown, error);
    if (text_eq(key, "max_names"))
        return in_range(text, 10000, &p->max_names, error);
    if (text_eq(key, "port"))
        return in_range(text, 65535, &p->port, error);
    if (text_eq(key, "as_of")) {
        p->as_of = date_parse(text_format(a, "%sT23:59:59Z", text));
        return p->as_of || !*text || FAIL(error, "must be a day, such as \"2026-01-15\", or \"\"");
    }
    if (text_eq(key, "log.url")) {
        p->log_url = *text ? text : NULL;
        return !*text || address(a, text, true, &base, error);
    }
    if (text_eq(key, "path")) {
        PUSH(a, p->path, text);
        return (*text == '/' && !strchr(text, ':')) || FAIL(error, "must list absolute folders");
    }
    p->time_limit = seconds_or(text, 0);
    return true;
}

static bool
apply(struct arena *a, struct policy *p, const struct conf_setting *s, struct error *error)
{
    const struct {
        const char *key;
        strv *list;
        const char **text;
        bool *flag;
    } plain[] = { { "exempt", .list = &p->exempt },
                  { "approvers", .list = &p->approvers },
                  { "ignore_advisories", .list = &p->ignored_advisories },
                  { "hold_hint", .text = &p->hold_hint },
                  { "run_id", .text = &p->run_id },
                  { "lookalikes", .flag = &p->lookalikes },
                  { "log.syslog", .flag = &p->syslog } };
    for (size_t i = 0; i < COUNT(plain); i++) {
        if (!text_eq(s->key, plain[i].key))
            continue;
        if (plain[i].list)
            PUSH(a, *plain[i].list, s->value->text);
        else if (plain[i].text)
            *plain[i].text = *s->value->text ? s->value->text : NULL;
        else
            *plain[i].flag = s->value->type == JSON_TRUE;
        return true;
    }
    EACH_ECOSYSTEM (e) {
        const char *key = text_after(text_after(s->key, ecosystem_name(e)), ".");
        if (key)
            return apply_ecosystem(a, &p->sections[ecosystem_index(e)], e, key, s->value, error);
    }
    return apply_checked(a, p, s->key, s->value->text, error);
}

/* A source takes the ages that it does not set from the ecosystem. One with the upstream's address sets the upstream's.
 */
static void
settle_sources(struct policy_section *p)
{
    const struct registry general = p->upstream;
    EACH (source, p->sources) {
        if (source->min_name_age == INHERITED)
            source->min_name_age = general.min_name_age;
        if (source->min_release_age == INHERITED)
            source->min_release_age = general.min_release_age;
        if (!source->scope && text_eq(source->url, general.url))
            p->upstream = *source;
    }
}

static bool
parse(struct arena *a, const struct policy_file *files, size_t n, struct policy *p, struct error *error)
{
    struct digest digest;
    digest_start(&digest);
    *p = (struct policy){ 0 };
    if (!conf_parse(a, "(default)", defaults, top_keys, &p->settings, error))
        return false;
    for (size_t i = 0; i < n; i++) {
        if (!conf_parse(a, files[i].name, files[i].text, top_keys, &p->settings, error))
            return false;
    }
    EACH (s, p->settings) {
        if (!apply(a, p, s, error))
            return FAIL(error, "%s:%d: %s %s", s->file, s->line, s->key, error->text);
        if (text_eq(s->key, "run_id"))
            continue; /* guests with one policy have one hash */
        const char *line = text_format(a, "%s=%s\n", s->key, json_render(a, s->value));
        digest_add(&digest, line, strlen(line));
    }
    EACH_ECOSYSTEM (e)
        settle_sources(&p->sections[ecosystem_index(e)]);
    p->hash = text_slice(a, digest_finish(a, &digest), 16);
    return true;
}

bool
policy_parse(struct arena *a, const struct policy_file *files, size_t n, struct policy *policy, struct error *error)
{
    struct error ignored;
    if (parse(a, files, n, policy, error))
        return true;
    parse(a, NULL, 0, policy, &ignored);
    return false;
}

const struct policy_section *
policy_section(const struct policy *policy, const struct ecosystem *ecosystem)
{
    static const struct policy_section turned_off = { .enabled = false };
    return ecosystem ? &policy->sections[ecosystem_index(ecosystem)] : &turned_off;
}

const struct registry *
policy_registry(const struct policy *policy, const struct ecosystem *ecosystem, const char *url)
{
    SCRATCH(scratch);
    const struct policy_section *p = policy_section(policy, ecosystem);
    const struct registry *found = NULL;
    const char *base = url_base(&scratch, url);
    if (text_eq(base, p->upstream.url) || (p->upstream.url && url_is_gate(url)))
        return &p->upstream;
    EACH (source, p->sources)
        if (text_eq(base, source->url))
            found = source;
    return found;
}

const struct registry *
policy_registry_for(const struct policy *policy, const struct ecosystem *ecosystem, const char *name)
{
    const struct policy_section *p = policy_section(policy, ecosystem);
    const struct registry *found = p->upstream.url ? &p->upstream : NULL;
    EACH (source, p->sources)
        if (text_starts(text_after(name, source->scope), "/"))
            found = source;
    return found;
}

const char *
registry_id(struct arena *a, const struct registry *registry)
{
    return text_slice(a, digest_text(a, registry->url), 12);
}

const char *
policy_denies(const struct policy *policy, const struct ecosystem *ecosystem, const char *name, const char *version)
{
    const struct policy_section *p = policy_section(policy, ecosystem);
    if (!p->enabled)
        return "enabled";
    if (patterns_match(&p->deny, name, version, true))
        return "deny";
    return p->only.n && !patterns_match(&p->only, name, text_or(version, PATTERN_ANY_VERSION), false) ? "only" : NULL;
}

bool
policy_names(strv list, const char *user, strv groups)
{
    EACH (entry, list)
        if (**entry == '%' ? strv_has(groups, *entry + 1) : text_eq(*entry, user))
            return true;
    return false;
}
