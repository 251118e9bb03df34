#include "lib/policy/pattern.h"
#include "registry/npm/names.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

const char PATTERN_ANY_VERSION[] = "*";

struct pattern {
    const struct ecosystem *ecosystem;
    const char *version;
    pcre2_code *code;
    struct pattern *same_name;
};

static void *
pcre_alloc(size_t size, void *arena)
{
    return arena_alloc(arena, size, 1);
}

static void
pcre_keep(void *memory, void *arena)
{
    (void)memory;
    (void)arena;
}

static bool
compile(struct arena *a, struct pattern *p, const char *expression, struct error *error)
{
    int code;
    PCRE2_SIZE offset;
    uint32_t options = PCRE2_ANCHORED | PCRE2_ENDANCHORED | (p->ecosystem == &npm_ecosystem ? 0 : PCRE2_CASELESS);
    pcre2_compile_context *context =
        pcre2_compile_context_create(pcre2_general_context_create(pcre_alloc, pcre_keep, a));
    p->code = pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED, options, &code, &offset, context);
    if (p->code)
        return true;
    PCRE2_UCHAR why[200];
    pcre2_get_error_message(code, why, sizeof(why));
    return FAIL(error, "\"%s\" is not a PCRE2 pattern: %s", expression, (const char *)why);
}

bool
patterns_add(struct arena *a, struct patterns *list, const struct ecosystem *ecosystem, const char *entry,
             struct error *error)
{
    const struct ecosystem *info = ecosystem;
    struct pattern *p = NEW(a, struct pattern);
    char *name = text_trim(a, entry), *at = strrchr(name, '@');
    p->ecosystem = ecosystem;
    if (at && at != name && !strchr(at, '/')) {
        *at = '\0';
        p->version = at + 1;
        if (!info->version_valid(p->version))
            return FAIL(error, "\"%s\" needs one exact version after its '@'", entry);
    }
    if (!*name || (strpbrk(name, "= ") && !strchr(name, '(')))
        return FAIL(error, "\"%s\" is neither a name, nor name@version, nor a pattern", entry);

    const char *normal = info->name_normal(a, name);
    bool plain = info->name_valid(normal);
    if (plain) {
        p->same_name = table_get(&list->plain, normal);
        table_put(a, &list->plain, normal, p);
    }
    if (!plain || strpbrk(name, ".*+(")) {
        if (!compile(a, p, name, error) && (!plain || strpbrk(name, "*(")))
            return false;
        if (p->code)
            PUSH(a, list->expressions, p);
    }
    list->n++;
    return true;
}

static bool
version_matches(const struct pattern *p, const char *version)
{
    return !p->version || version == PATTERN_ANY_VERSION || ecosystem_same_version(p->ecosystem, p->version, version);
}

bool
patterns_match(const struct patterns *list, const char *name, const char *version, bool on_fault)
{
    for (const struct pattern *p = table_get(&list->plain, name); p; p = p->same_name)
        if (version_matches(p, version))
            return true;
    if (!list->expressions.n)
        return false;

    SCRATCH(scratch);
    pcre2_general_context *memory = pcre2_general_context_create(pcre_alloc, pcre_keep, &scratch);
    pcre2_match_context *context = pcre2_match_context_create(memory);
    pcre2_match_data *data = pcre2_match_data_create(1, memory);
    EACH (p, list->expressions) {
        if (!version_matches(*p, version))
            continue;
        int result = pcre2_match((*p)->code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0, data, context);
        if (result >= 0 || (result != PCRE2_ERROR_NOMATCH && on_fault))
            return true;
    }
    return false;
}

const char *
pattern_exact(struct arena *a, const char *name, const char *version)
{
    return text_format(a, strpbrk(name, ".*+()") ? "\\Q%s\\E@%s" : "%s@%s", name, version);
}
