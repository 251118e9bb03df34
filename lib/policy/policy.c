/* The part of lib/policy/policy.h that answers questions about a policy. */
#include "lib/policy/policy.h"

#include "lib/base/digest.h"
#include "lib/base/url.h"
#include "lib/policy/key.h"

enum { REGISTRY_ID_DIGITS = 12 };

const struct policy_section *
policy_section(const struct policy *policy, const struct ecosystem *ecosystem)
{
    static const struct policy_section turned_off = { .enabled = false };
    if (!ecosystem)
        return &turned_off;
    return &policy->sections[ecosystem_index(ecosystem)];
}

const struct registry *
policy_registry(const struct policy *policy, const struct ecosystem *ecosystem, const char *url)
{
    SCRATCH(scratch);
    const struct policy_section *section = policy_section(policy, ecosystem);
    const char *base = url_base(&scratch, url);
    if (text_eq(base, section->upstream.url))
        return &section->upstream;
    if (section->upstream.url && url_is_gate(url))
        return &section->upstream;

    const struct registry *last = NULL;
    EACH (source, section->sources)
        if (text_eq(base, source->url))
            last = source;
    return last;
}

bool
policy_has_host(struct arena *a, const struct policy *policy, const struct ecosystem *ecosystem, const char *url)
{
    const struct policy_section *section = policy_section(policy, ecosystem);
    if (url_same_origin(a, url, section->upstream.url))
        return true;
    EACH (source, section->sources)
        if (url_same_origin(a, url, source->url))
            return true;
    return false;
}

const struct registry *
policy_registry_for(const struct policy *policy, const struct ecosystem *ecosystem, const char *name)
{
    const struct policy_section *section = policy_section(policy, ecosystem);
    const struct registry *last = NULL;
    if (section->upstream.url)
        last = &section->upstream;

    /* A source has a scope only where the ecosystem has a rule for scopes. */
    EACH (source, section->sources)
        if (source->scope && ecosystem->schema->scopes->contains(source->scope, name))
            last = source;
    return last;
}

const char *
registry_id(struct arena *a, const struct registry *registry)
{
    return text_slice(a, digest_text(a, registry->url), REGISTRY_ID_DIGITS);
}

const char *
policy_denies(const struct policy *policy, const struct ecosystem *ecosystem, const char *name, const char *version)
{
    const struct policy_section *section = policy_section(policy, ecosystem);
    if (!section->enabled)
        return "enabled";
    if (patterns_match(&section->deny, name, version, true))
        return "deny";
    if (section->only.n && !patterns_match(&section->only, name, text_or(version, PATTERN_ANY_VERSION), false))
        return "only";
    return NULL;
}

static bool
entry_names(const char *entry, const char *user, strv groups)
{
    const char *group = text_after(entry, "%");
    if (group)
        return strv_has(groups, group);
    return text_eq(entry, user);
}

bool
policy_names(strv list, const char *user, strv groups)
{
    EACH (entry, list)
        if (entry_names(*entry, user, groups))
            return true;
    return false;
}
