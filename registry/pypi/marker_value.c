#include "registry/pypi/marker_value.h"

#include "registry/pypi/marker.h"
#include "registry/pypi/names.h"
#include "registry/pypi/pep440.h"

/* It reads what marker_normal() has written: one space between words, and strings in double quotes. */
struct reader {
    struct arena *arena;
    const char *at;
    strv known;
};

struct operand {
    const char *variable; /* NULL for a string */
    const char *value;    /* NULL if it is not known */
};

static enum truth
truth_of(bool holds)
{
    return holds ? TRUTH_TRUE : TRUTH_FALSE;
}

static bool
take(struct reader *r, const char *text)
{
    if (!text_starts(r->at, text))
        return false;
    r->at += strlen(text);
    return true;
}

static const char *
take_until(struct reader *r, const char *ends)
{
    const char *text = text_slice(r->arena, r->at, strcspn(r->at, ends));
    r->at += strlen(text);
    return text;
}

static struct operand
read_operand(struct reader *r)
{
    if (take(r, "\"")) {
        const char *text = take_until(r, "\"");
        take(r, "\"");
        return (struct operand){ .value = text };
    }
    const char *variable = text_replace(r->arena, take_until(r, " )"), ".", "_");
    return (struct operand){ variable, env_get(r->known, variable) };
}

static const char *
read_comparison(struct reader *r)
{
    if (take(r, " not in "))
        return "not in";
    take(r, " ");
    const char *comparison = take_until(r, " ");
    take(r, " ");
    return comparison;
}

static enum truth
compare_version(struct arena *a, const char *version, const char *comparison, const char *other)
{
    const char *range = text_format(a, "%s%s", comparison, other);
    if (strchr(other, ',') || !pep440_range_valid(range))
        return TRUTH_UNKNOWN;
    return truth_of(pypi_ecosystem.fits(version, range));
}

/* Only the first two numbers are known. They decide, unless OTHER is a release of that very line. */
static enum truth
compare_full_version(const struct reader *r, const char *comparison, const char *other)
{
    const char *line = env_get(r->known, "python_version");
    strv numbers = text_split(r->arena, other, ".");
    if (!line || numbers.n < 2 || !text_only(other, TEXT_DIGITS ".*"))
        return TRUTH_UNKNOWN;
    if (ecosystem_same_version(&pypi_ecosystem, line, text_format(r->arena, "%s.%s", numbers.v[0], numbers.v[1])))
        return TRUTH_UNKNOWN;
    return compare_version(r->arena, line, comparison, other);
}

static enum truth
compare(const struct reader *r, struct operand left, const char *comparison, struct operand right)
{
    if (text_eq(left.variable, "python_full_version") && !right.variable)
        return compare_full_version(r, comparison, right.value);
    if (!left.value || !right.value)
        return TRUTH_UNKNOWN;

    if (text_eq(comparison, "in"))
        return truth_of(strstr(right.value, left.value) != NULL);
    if (text_eq(comparison, "not in"))
        return truth_of(strstr(right.value, left.value) == NULL);
    if (pypi_ecosystem.version_valid(left.value))
        return compare_version(r->arena, left.value, comparison, right.value);
    if (text_eq(comparison, "=="))
        return truth_of(text_eq(left.value, right.value));
    if (text_eq(comparison, "!="))
        return truth_of(!text_eq(left.value, right.value));
    return TRUTH_UNKNOWN;
}

/* DECISIVE is the value that settles it alone: false for "and", true for "or". */
static enum truth
join(enum truth x, enum truth y, enum truth decisive)
{
    if (x == decisive || y == decisive)
        return decisive;
    if (x == TRUTH_UNKNOWN)
        return TRUTH_UNKNOWN;
    return y;
}

static enum truth read_alternatives(struct reader *r);

static enum truth
read_term(struct reader *r)
{
    if (take(r, "(")) {
        enum truth inner = read_alternatives(r);
        take(r, ")");
        return inner;
    }
    struct operand left = read_operand(r);
    const char *comparison = read_comparison(r);
    struct operand right = read_operand(r);
    return compare(r, left, comparison, right);
}

static enum truth
read_conditions(struct reader *r)
{
    enum truth value = read_term(r);
    while (take(r, " and "))
        value = join(value, read_term(r), TRUTH_FALSE);
    return value;
}

static enum truth
read_alternatives(struct reader *r)
{
    enum truth value = read_conditions(r);
    while (take(r, " or "))
        value = join(value, read_conditions(r), TRUTH_TRUE);
    return value;
}

enum truth
marker_value(const char *marker, strv known)
{
    SCRATCH(scratch);
    struct reader r = { .arena = &scratch, .at = marker_normal(&scratch, marker), .known = known };
    if (!r.at)
        return TRUTH_UNKNOWN;
    return read_alternatives(&r);
}
