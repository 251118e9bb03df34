#include "registry/pypi/pep440.h"

#include "lib/base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_PARTS = 32, ABSENT = -1 };

struct version {
    long long epoch, parts[MAX_PARTS], phase, pre, post, dev;
    size_t n;
    const char *local; /* runs on to the end of the version; NULL if there is none */
};

struct spelling {
    const char *word;
    int phase;
};

static bool
is_separator(char c)
{
    return c == '.' || c == '-' || c == '_';
}

static bool
is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static long long
number(const char **s)
{
    char *end;
    long long n = strtoll(*s, &end, 10);
    *s = end;
    return n == LLONG_MAX ? n - 1 : n;
}

/* Reads such as "-rc.1". Returns the number, or ABSENT. */
static long long
suffix(const char **s, const struct spelling *words, long long *phase)
{
    const char *p = *s + is_separator(**s);
    for (; words->word; words++) {
        if (strncasecmp(p, words->word, strlen(words->word)) != 0)
            continue;
        p += strlen(words->word);
        *s = p + is_separator(*p);
        if (phase)
            *phase = words->phase;
        return is_digit(**s) ? number(s) : 0;
    }
    return ABSENT;
}

/* Returns the end of the version at S, or NULL. It stops before a ".*". */
static const char *
scan(const char *s, struct version *v)
{
    static const struct spelling pre[] = { { "alpha", 0 }, { "a", 0 }, { "beta", 1 }, { "b", 1 }, { "preview", 2 },
                                           { "pre", 2 },   { "c", 2 }, { "rc", 2 },   { 0 } };
    static const struct spelling post[] = { { "post", 0 }, { "rev", 0 }, { "r", 0 }, { 0 } },
                                 dev[] = { { "dev", 0 }, { 0 } };

    *v = (struct version){ .phase = ABSENT };
    s += strspn(s, TEXT_SPACE);
    s += *s == 'v' || *s == 'V';
    if (is_digit(*s) && s[strspn(s, TEXT_DIGITS)] == '!') {
        v->epoch = number(&s);
        s++;
    }
    for (;; s++) {
        if (!is_digit(*s) || v->n == MAX_PARTS)
            return NULL;
        v->parts[v->n++] = number(&s);
        if (*s != '.' || !is_digit(s[1]))
            break;
    }
    v->pre = suffix(&s, pre, &v->phase);
    if (*s == '-' && is_digit(s[1])) {
        s++;
        v->post = number(&s);
    } else {
        v->post = suffix(&s, post, NULL);
    }
    v->dev = suffix(&s, dev, NULL);
    if (*s == '+') {
        v->local = s + 1;
        do {
            size_t len = strspn(++s, TEXT_ALNUM);
            if (!len)
                return NULL;
            s += len;
        } while (is_separator(*s));
    }
    return s;
}

static bool
parse(const char *s, struct version *v)
{
    s = scan(s, v);
    return s && !s[strspn(s, TEXT_SPACE)];
}

static int
order(long long x, long long y)
{
    return (x > y) - (x < y);
}

/* Epoch and the first N parts; missing parts are zeros. */
static int
compare_base(const struct version *x, const struct version *y, size_t n)
{
    int result = order(x->epoch, y->epoch);
    for (size_t i = 0; !result && i < n; i++)
        result = order(x->parts[i], y->parts[i]);
    return result;
}

/* 1.0.dev1 comes before 1.0a1, and 1.0 after every 1.0rc. */
static long long
phase_rank(const struct version *v)
{
    if (v->phase != ABSENT)
        return v->phase;
    return v->post == ABSENT && v->dev != ABSENT ? -1 : 3;
}

static int
compare_public(const struct version *x, const struct version *y)
{
    const int keys[] = { compare_base(x, y, MAX_PARTS), order(phase_rank(x), phase_rank(y)), order(x->pre, y->pre),
                         order(x->post, y->post),
                         order(x->dev == ABSENT ? LLONG_MAX : x->dev, y->dev == ABSENT ? LLONG_MAX : y->dev) };
    for (size_t i = 0; i < COUNT(keys); i++)
        if (keys[i])
            return keys[i];
    return 0;
}

static int
compare_local(const char *x, const char *y)
{
    while (x && y) {
        size_t xn = strspn(x, TEXT_ALNUM), yn = strspn(y, TEXT_ALNUM);
        bool x_number = strspn(x, TEXT_DIGITS) == xn, y_number = strspn(y, TEXT_DIGITS) == yn;
        int result = order(x_number, y_number);
        if (x_number && y_number)
            result = order(strtoll(x, NULL, 10), strtoll(y, NULL, 10));
        else if (!result && !(result = strncasecmp(x, y, xn < yn ? xn : yn)))
            result = order((long long)xn, (long long)yn);
        if (result)
            return result;
        x = is_separator(x[xn]) ? x + xn + 1 : NULL;
        y = is_separator(y[yn]) ? y + yn + 1 : NULL;
    }
    return order(x != NULL, y != NULL);
}

bool
pep440_valid(const char *version)
{
    struct version v;
    return parse(version, &v);
}

int
pep440_compare(const char *x, const char *y)
{
    struct version vx, vy;
    bool x_valid = parse(x, &vx), y_valid = parse(y, &vy);
    if (!x_valid || !y_valid)
        return x_valid || y_valid ? order(x_valid, y_valid) : strcmp(x, y);
    int result = compare_public(&vx, &vy);
    return result ? result : compare_local(vx.local, vy.local);
}

static bool
is_prerelease(const struct version *v)
{
    return v->phase != ABSENT || v->dev != ABSENT;
}

bool
pep440_is_prerelease(const char *version)
{
    struct version v;
    return parse(version, &v) && is_prerelease(&v);
}

/* "<V" leaves out V's own prereleases, and ">V" its post-releases, unless V is such a one itself. */
static bool
fits_exclusive(const struct version *v, char op, struct version bound)
{
    if (op == '<') {
        if (!is_prerelease(&bound))
            bound.dev = 0;
        return compare_public(v, &bound) < 0;
    }
    if (bound.post == ABSENT && bound.dev == ABSENT)
        bound.post = LLONG_MAX;
    return compare_public(v, &bound) > 0;
}

/* Judges the clause at S and returns its end, or NULL if it is malformed. V is NULL for an invalid version. */
static const char *
clause(const char *s, const char *text, const struct version *v, bool *fits)
{
    if (text_starts(s, "===")) {
        s += 3 + strspn(s + 3, TEXT_SPACE);
        size_t len = strspn(s, TEXT_ALNUM "._+!*-");
        *fits = strlen(text) == len && strncasecmp(s, text, len) == 0;
        return len ? s + len : NULL;
    }
    struct version bound;
    char op = *s;
    bool equals = op && s[1] == '=', exact = op == '=' || op == '!';
    if (!op || !strchr(equals ? "=!~<>" : "<>", op) || !(s = scan(s + 1 + equals, &bound)))
        return NULL;
    bool wildcard = text_starts(s, ".*"), suffixed = is_prerelease(&bound) || bound.post != ABSENT || bound.local;
    if ((wildcard && (!exact || suffixed)) || (bound.local && !exact) || (op == '~' && bound.n < 2))
        return NULL;

    if (!v)
        *fits = false;
    else if (wildcard)
        *fits = (compare_base(v, &bound, bound.n) == 0) == (op == '=');
    else if (exact)
        *fits = (!compare_public(v, &bound) && (!bound.local || !compare_local(v->local, bound.local))) == (op == '=');
    else if (op == '~')
        *fits = compare_public(v, &bound) >= 0 && compare_base(v, &bound, bound.n - 1) == 0;
    else if (equals)
        *fits = compare_public(v, &bound) * (op == '<' ? -1 : 1) >= 0;
    else
        *fits = fits_exclusive(v, op, bound);
    return wildcard ? s + 2 : s;
}

static bool
evaluate(const char *version, const char *s, bool *fits)
{
    struct version v;
    bool valid = parse(version, &v);
    for (*fits = true; *(s += strspn(s, "," TEXT_SPACE));) {
        bool this_fits;
        s = clause(s, version, valid ? &v : NULL, &this_fits);
        if (!s || (*(s += strspn(s, TEXT_SPACE)) && *s != ','))
            return false;
        *fits &= this_fits;
    }
    return true;
}

bool
pep440_range_valid(const char *specifiers)
{
    bool fits;
    return evaluate("0", specifiers, &fits);
}

bool
pep440_fits(const char *version, const char *specifiers)
{
    bool fits;
    return evaluate(version, specifiers, &fits) && fits;
}
