#include "registry/pypi/marker.h"

enum { MAX_DEPTH = 20 };

static const char variables[] =
    "python_version python_full_version os_name sys_platform platform_release platform_system platform_version "
    "platform_machine platform_python_implementation implementation_name implementation_version extra "
    "os.name sys.platform platform.version platform.machine platform.python_implementation python_implementation";

struct reader {
    struct arena *arena;
    const char *at;
    struct buf out;
};

static void
skip_space(struct reader *r)
{
    r->at += strspn(r->at, " \t");
}

/* Takes the longest run of the characters in SET, if that is one of the space-separated WORDS. */
static const char *
take_word(struct reader *r, const char *set, const char *words)
{
    skip_space(r);
    const char *word = text_slice(r->arena, r->at, strspn(r->at, set));
    if (!text_among(word, words))
        return NULL;
    r->at += strlen(word);
    return word;
}

static bool
take_character(struct reader *r, char c)
{
    skip_space(r);
    if (*r->at != c)
        return false;
    r->at++;
    return true;
}

/* In a requirements file, a dash after a space starts the options, even inside quotes. */
static bool
read_string(struct reader *r)
{
    char quote = *r->at;
    const char *value = text_slice(r->arena, r->at + 1, strspn(r->at + 1, TEXT_ALNUM " ._-+*,/!()<>=~"));
    const char *end = r->at + 1 + strlen(value);
    if (*end != quote || strstr(value, " -"))
        return false;
    r->at = end + 1;
    buf_printf(&r->out, "\"%s\"", value);
    return true;
}

static bool
read_value(struct reader *r)
{
    skip_space(r);
    if (*r->at == '"' || *r->at == '\'')
        return read_string(r);
    const char *variable = take_word(r, TEXT_LOWER "_.", variables);
    if (!variable)
        return false;
    buf_puts(&r->out, variable);
    return true;
}

static const char *
read_operator(struct reader *r)
{
    const char *comparison = take_word(r, "<>=!~", "< <= == === != >= > ~=");
    if (comparison)
        return comparison;
    bool negated = take_word(r, TEXT_LOWER, "not") != NULL;
    if (!take_word(r, TEXT_LOWER, "in"))
        return NULL;
    return negated ? "not in" : "in";
}

static bool read_expression(struct reader *r, int depth);

static bool
read_term(struct reader *r, int depth)
{
    if (take_character(r, '(')) {
        buf_putc(&r->out, '(');
        if (depth == MAX_DEPTH || !read_expression(r, depth + 1))
            return false;
        buf_putc(&r->out, ')');
        return take_character(r, ')');
    }
    if (!read_value(r))
        return false;
    const char *comparison = read_operator(r);
    if (!comparison)
        return false;
    buf_printf(&r->out, " %s ", comparison);
    return read_value(r);
}

static bool
read_expression(struct reader *r, int depth)
{
    while (read_term(r, depth)) {
        const char *joint = take_word(r, TEXT_LOWER "_", "and or");
        if (!joint)
            return true;
        buf_printf(&r->out, " %s ", joint);
    }
    return false;
}

const char *
marker_normal(struct arena *a, const char *text)
{
    struct reader r = { .arena = a, .at = text, .out = { .arena = a } };
    if (!read_expression(&r, 0))
        return NULL;
    skip_space(&r);
    return *r.at ? NULL : buf_text(&r.out);
}
