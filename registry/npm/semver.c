#include "registry/npm/semver.h"

#include "lib/base/text.h"

#include <stdlib.h>

#define IDENTIFIER TEXT_ALNUM "-"

struct version {
    long long parts[3];
    size_t n;        /* parts before the first wildcard or the end */
    const char *pre; /* runs on to the end of the prerelease; NULL if there is none */
};

/* One set of comparators, as it is applied to a version. */
struct trial {
    const struct version *version;
    bool fits, prerelease_named, bounded;
};

static const char *
identifiers(const char *s)
{
    for (;; s++) {
        size_t len = strspn(s, IDENTIFIER);
        if (!len)
            return NULL;
        s += len;
        if (*s != '.')
            return s;
    }
}

/* Returns the end of the whole or partial version at S, or NULL. */
static const char *
scan(const char *s, struct version *v)
{
    *v = (struct version){ 0 };
    s += strspn(s, "v=" TEXT_SPACE);
    for (size_t i = 0;; i++, s++) {
        size_t digits = strspn(s, TEXT_DIGITS);
        if (digits > 16 || (!digits && (!*s || !strchr("xX*", *s))))
            return NULL;
        if (digits && v->n == i)
            v->parts[v->n++] = strtoll(s, NULL, 10);
        s += digits ? digits : 1;
        if (i == 2)
            break;
        if (*s != '.')
            return s;
    }
    if (*s && strchr(IDENTIFIER, *s)) {
        s += *s == '-' && strspn(s + 1, IDENTIFIER);
        v->pre = v->n == 3 ? s : NULL;
        s = identifiers(s);
    }
    return s && *s == '+' ? identifiers(s + 1) : s;
}

static bool
parse(const char *s, struct version *v)
{
    s = scan(s, v);
    return s && v->n == 3 && !s[strspn(s, TEXT_SPACE)];
}

static int
order(long long x, long long y)
{
    return (x > y) - (x < y);
}

static int
compare_pre(const char *x, const char *y)
{
    if (!x || !y)
        return order(!x, !y);
    for (;; x++, y++) {
        size_t xn = strspn(x, IDENTIFIER), yn = strspn(y, IDENTIFIER);
        bool x_number = strspn(x, TEXT_DIGITS) == xn, y_number = strspn(y, TEXT_DIGITS) == yn;
        int result = order(y_number, x_number);
        if (x_number && y_number)
            result = order(strtoll(x, NULL, 10), strtoll(y, NULL, 10));
        else if (!result && !(result = strncmp(x, y, xn < yn ? xn : yn)))
            result = order((long long)xn, (long long)yn);
        x += xn;
        y += yn;
        if (result || *x != '.' || *y != '.')
            return result ? result : order(*x == '.', *y == '.');
    }
}

static int
compare_parts(const struct version *x, const struct version *y)
{
    int result = 0;
    for (size_t i = 0; !result && i < 3; i++)
        result = order(x->parts[i], y->parts[i]);
    return result;
}

static int
compare(const struct version *x, const struct version *y)
{
    int result = compare_parts(x, y);
    return result ? result : compare_pre(x->pre, y->pre);
}

bool
semver_valid(const char *version)
{
    struct version v;
    return parse(version, &v);
}

int
semver_compare(const char *x, const char *y)
{
    struct version vx, vy;
    bool x_valid = parse(x, &vx), y_valid = parse(y, &vy);
    if (!x_valid || !y_valid)
        return x_valid || y_valid ? order(x_valid, y_valid) : strcmp(x, y);
    return compare(&vx, &vy);
}

bool
semver_is_prerelease(const char *version)
{
    struct version v;
    return parse(version, &v) && v.pre;
}

/* The least version that differs from V within its first N parts. */
static struct version
next_after(const struct version *v, size_t n, const char *pre)
{
    struct version next = { .n = 3, .pre = pre };
    memcpy(next.parts, v->parts, n * sizeof(*v->parts));
    next.parts[n - 1]++;
    return next;
}

static void
apply(struct trial *t, const char *op, struct version bound)
{
    const struct version *v = t->version;
    t->prerelease_named |= bound.pre && compare_parts(v, &bound) == 0;
    /* npm takes a lower bound of 0.0.0 for none at all. */
    bool zero = !bound.pre && compare_parts(&bound, &(struct version){ 0 }) == 0;
    t->bounded |= bound.n ? !zero || !text_eq(op, ">=") : text_among(op, "< >");
    if (bound.n == 0) {
        t->fits &= !text_among(op, "< >");
        return;
    }
    size_t fixed = bound.n; /* the parts that may not change */
    if (*op == '~')
        fixed = bound.n < 2 ? 1 : 2;
    if (*op == '^')
        for (fixed = 1; fixed < bound.n && bound.parts[fixed - 1] == 0;)
            fixed++;
    struct version above = next_after(&bound, fixed, "0"), next = next_after(&bound, fixed, NULL);
    bool whole = bound.n == 3;
    if (text_eq(op, "<") && !whole)
        bound.pre = "0";

    int side = compare(v, &bound);
    bool below_next = compare(v, &above) < 0;
    if (text_eq(op, ">="))
        t->fits &= side >= 0 || zero;
    else if (text_eq(op, "<"))
        t->fits &= side < 0;
    else if (text_eq(op, ">"))
        t->fits &= whole ? side > 0 : compare(v, &next) >= 0;
    else if (text_eq(op, "<="))
        t->fits &= whole ? side <= 0 : below_next;
    else if (whole && *op != '~' && *op != '^')
        t->fits &= side == 0;
    else
        t->fits &= (side >= 0 || zero) && below_next;
}

/* Applies the comparators up to "||" or the end, and returns that place, or NULL if they are malformed. */
static const char *
apply_set(struct trial *t, const char *s)
{
    static const char *const operators[] = { ">=", "<=", "~>", ">", "<", "~", "^", "" };
    while (*(s += strspn(s, TEXT_SPACE)) && !text_starts(s, "||")) {
        const char *const *op = operators;
        while (!text_starts(s, *op))
            op++;
        struct version bound, upper;
        s = scan(s + strlen(*op), &bound);
        if (!s || (*s && !strchr("|" TEXT_SPACE, *s)))
            return NULL;
        const char *hyphen = text_after(s + strspn(s, TEXT_SPACE), "- ");
        apply(t, hyphen ? ">=" : *op, bound);
        if (hyphen && (**op || !(s = scan(hyphen, &upper))))
            return NULL;
        if (hyphen)
            apply(t, "<=", upper);
    }
    return s;
}

static bool
evaluate(const struct version *v, const char *range, bool *fits)
{
    bool any = false; /* npm reads a range with a "*" among its choices as that alone */
    for (*fits = false;; range += 2) {
        struct trial trial = { .version = v, .fits = true };
        if (!(range = apply_set(&trial, range)))
            return false;
        any |= !trial.bounded;
        *fits = any ? !v->pre : *fits || (trial.fits && (!v->pre || trial.prerelease_named));
        if (!*range)
            return true;
    }
}

bool
semver_range_valid(const char *range)
{
    bool fits;
    return evaluate(&(struct version){ .n = 3 }, range, &fits);
}

bool
semver_fits(const char *version, const char *range)
{
    struct version v;
    bool fits;
    return parse(version, &v) && evaluate(&v, range, &fits) && fits;
}
