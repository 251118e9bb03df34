#include "lib/threat/lookalike.h"

#include "lib/base/date.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>

#define SEPARATORS "-_./@"

enum { LONGEST_PLAIN = 100, FAR_MORE_DOWNLOADS = 1000, SUGGESTION_PERCENT = 10000 };
enum { ESTABLISHED_AGE = 365 * DAY, ESTABLISHED_SPAN = 180 * DAY, ESTABLISHED_RELEASES = 5 };

/* A name, with what lets a scan pass over nearly every other at a glance. */
struct popular_name {
    const char *text;
    long long downloads; /* 0 if unknown */
    uint32_t letters;    /* which ones it has, as a set */
    uint32_t hash, stem_hash;
    uint8_t len;               /* without separators */
    uint8_t stem_at, stem_len; /* the part without a scope or an affix */
};

enum slip {
    SLIP_NONE,
    SLIP_SEPARATOR,
    SLIP_SWAP,
    SLIP_DOUBLING,
    SLIP_DROPPED,
    SLIP_ADDED,
    SLIP_NEAR_LETTER,
    SLIP_OTHER_LETTER,
    SLIP_AT_AN_END, /* an added or other letter, first or last: how honest names are derived */
    SLIP_WORD_ORDER,
    SLIP_AFFIX_ADDED,
    SLIP_AFFIX_DROPPED,
    SLIP_SCOPE_ADDED,
    SLIP_SCOPE_DROPPED,
    SLIP_COUNT
};

enum { SHORTEST = 3, LENGTHS = 8 };

/*
 * How far down the list a slip counts, by the length of the popular name. Honest names are often a letter apart when
 * they are short, and often differ by an affix or a scope; they seldom differ by a swap.
 */
/* clang-format off */
static const unsigned short reach[SLIP_COUNT][LENGTHS] = {
    /*                            3     4     5     6     7     8     9    10 and more */
    [SLIP_SEPARATOR]     = {   20,  200,  300,  400,  400,  400,  400,  400 },
    [SLIP_SWAP]          = {   20,  100,  500, 3000, 3000, 5000, 5000, 5000 },
    [SLIP_DOUBLING]      = {   20,   50,  300, 1000, 2500, 3000, 3000, 3000 },
    [SLIP_DROPPED]       = {    0,   10,   20,  150,  300,  700,  700,  700 },
    [SLIP_ADDED]         = {    0,   10,  100,  500, 1000, 1500, 1500, 1500 },
    [SLIP_NEAR_LETTER]   = {    0,   10,   30,  120,  300,  700,  700,  700 },
    [SLIP_OTHER_LETTER]  = {    0,    0,   10,   50,  200,  500,  700,  700 },
    [SLIP_AT_AN_END]     = {    0,    0,   10,   15,   30,   50,  100,  100 },
    [SLIP_WORD_ORDER]    = {    0,    0,   50,   50,   50,   50,   50,   50 },
    [SLIP_AFFIX_ADDED]   = {   20,   50,   50,   50,  100,  100,  100,  250 },
    [SLIP_AFFIX_DROPPED] = {   20,  100,  200,  300,  300,  300,  300,  300 },
    [SLIP_SCOPE_ADDED]   = {    0,    0,   10,   10,   10,   10,   10,   10 },
    [SLIP_SCOPE_DROPPED] = {    0,    0,   10,   10,   20,   50,   50,   50 },
};
/* clang-format on */

static bool
is_separator(char c)
{
    return c == '-' || c == '_' || c == '.' || c == '/' || c == '@';
}

static uint32_t
hash_of(const char *s, size_t len)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < len; i++)
        hash = hash * 33 + (unsigned char)s[i];
    return hash;
}

static void
find_stem(struct popular_name *name, const struct ecosystem *e, size_t len)
{
    const char *s = name->text, *slash = *s == '@' ? strchr(s, '/') : NULL;
    size_t before = slash ? (size_t)(slash + 1 - s) : 0, after = 0;
    for (const char *const *prefix = e->prefixes; prefix && *prefix && !before; prefix++)
        if (*s == **prefix && text_starts(s, *prefix))
            before = strlen(*prefix);
    for (const char *const *suffix = e->suffixes; suffix && *suffix && !before && !after; suffix++) {
        size_t n = strlen(*suffix);
        if (n < len && s[len - n] == **suffix && text_eq(s + len - n, *suffix))
            after = n;
    }
    name->stem_at = (uint8_t)before;
    name->stem_len = (uint8_t)(len - before - after);
}

/* TEXT is a valid name, so its length fits a byte. */
static struct popular_name
describe(const struct ecosystem *e, const char *text)
{
    struct popular_name name = { .text = text };
    size_t len = strlen(text);
    for (size_t i = 0; i < len; i++)
        if (!is_separator(text[i])) {
            name.letters |= 1U << (text[i] & 31);
            name.len++;
        }
    find_stem(&name, e, len);
    name.hash = hash_of(text, len);
    name.stem_hash = name.stem_len == len ? name.hash : hash_of(text + name.stem_at, name.stem_len);
    return name;
}

/* A short cut for nearly every line: such a name is valid and normal in each ecosystem. */
static bool
is_plain(const char *name, size_t len)
{
    for (size_t i = 0; i < len; i++) {
        char c = name[i];
        bool joins = c == '-' && i && i + 1 < len && name[i - 1] != '-';
        if (!((c >= 'a' && c <= 'z') | (c >= '0' && c <= '9') | joins))
            return false;
    }
    return len && len <= LONGEST_PLAIN;
}

static void
take_line(struct arena *a, struct popular *list, const struct ecosystem *e, char *line)
{
    char *name = line + strspn(line, TEXT_SPACE), *rest = name + strcspn(name, TEXT_SPACE "#");
    long long downloads = *rest && *rest != '#' ? strtoll(rest, NULL, 10) : 0;
    *rest = '\0';
    bool plain = is_plain(name, (size_t)(rest - name));
    if (!plain && !e->name_valid(name))
        return;
    list->names[list->count] = describe(e, plain ? name : e->name_normal(a, name));
    list->names[list->count++].downloads = downloads > 0 ? downloads : 0;
}

void
popular_parse(struct arena *a, struct popular *list, const struct ecosystem *e, const char *text)
{
    *list = (struct popular){ 0 };
    if (!text || e == NULL)
        return;
    size_t lines = 1;
    for (const char *s = text; (s = strchr(s, '\n')); s++)
        lines++;
    list->names = arena_alloc(a, lines, sizeof(*list->names));
    for (char *rest = text_copy(a, text); rest;)
        take_line(a, list, e, strsep(&rest, "\n"));
}

static bool
same_but_for_separators(const char *x, const char *y)
{
    for (;; x++, y++) {
        x += strspn(x, SEPARATORS);
        y += strspn(y, SEPARATORS);
        if (!*x || tolower((unsigned char)*x) != tolower((unsigned char)*y))
            return !*x && !*y;
    }
}

/* Is X the same as Y with its first words moved to the end? */
static bool
words_exchanged(const char *x, const char *y)
{
    size_t len = strlen(y);
    if (strlen(x) != len)
        return false;
    for (size_t head = 1; head + 1 < len; head++) {
        size_t tail = len - head - 1;
        if (y[head] == '-' && x[tail] == '-' && !memcmp(x, y + head + 1, tail) && !memcmp(x + tail + 1, y, head))
            return true;
    }
    return false;
}

/* Neighbours on a keyboard, or alike to the eye or the ear. */
static bool
letters_near(char x, char y)
{
    static const char *const rows[] = { "1234567890-", "qwertyuiop", "asdfghjkl", "zxcvbnm" };
    static const char *const alike[] = { "aeiouy", "1il", "0o", "5sz", "ck", "gq", "uv" };
    for (size_t i = 0; i < COUNT(alike); i++)
        if (strchr(alike[i], x) && strchr(alike[i], y))
            return true;
    for (size_t i = 0; i < COUNT(rows); i++)
        for (size_t j = i ? i - 1 : 0; j <= i + 1 && j < COUNT(rows); j++) {
            const char *at_x = strchr(rows[i], x), *at_y = strchr(rows[j], y);
            if (!at_x || !at_y)
                continue;
            /* In half keys: each row starts half a key to the right of the one above. */
            ptrdiff_t apart = 2 * ((at_x - rows[i]) - (at_y - rows[j])) + (ptrdiff_t)i - (ptrdiff_t)j;
            return apart >= -2 && apart <= 2;
        }
    return false;
}

static enum slip
letter_slip(const char *typed, const char *meant)
{
    size_t same = 0;
    while (typed[same] && typed[same] == meant[same])
        same++;
    const char *x = typed + same, *y = meant + same;
    bool at_an_end = !same || !*x || !x[1];
    if (*x && text_eq(x + 1, y))
        return same && *x == x[-1] ? SLIP_DOUBLING : at_an_end ? SLIP_AT_AN_END : SLIP_ADDED;
    if (*y && text_eq(x, y + 1))
        return same && *y == y[-1] ? SLIP_DOUBLING : SLIP_DROPPED;
    if (!*x || !*y)
        return SLIP_NONE;
    if (text_eq(x + 1, y + 1))
        return letters_near(*x, *y) ? SLIP_NEAR_LETTER : at_an_end ? SLIP_AT_AN_END : SLIP_OTHER_LETTER;
    return x[0] == y[1] && x[1] == y[0] && text_eq(x + 2, y + 2) ? SLIP_SWAP : SLIP_NONE;
}

static enum slip
spelling_slip(const char *typed, const char *meant)
{
    if (same_but_for_separators(typed, meant))
        return *meant == '@' && *typed != '@' ? SLIP_SCOPE_DROPPED : SLIP_SEPARATOR;
    return words_exchanged(typed, meant) ? SLIP_WORD_ORDER : letter_slip(typed, meant);
}

static bool
stem_is(const struct popular_name *name, const char *s, size_t len)
{
    return name->stem_len == len && memcmp(name->text + name->stem_at, s, len) == 0;
}

static enum slip
stem_slip(const struct popular_name *typed, const struct popular_name *meant)
{
    bool typed_scoped = *typed->text == '@', meant_scoped = *meant->text == '@';
    if (stem_is(typed, meant->text, strlen(meant->text)))
        return typed_scoped ? SLIP_SCOPE_ADDED : SLIP_AFFIX_ADDED;
    /* "@types/x" describes x: it is no other spelling of it. */
    if (stem_is(meant, typed->text, strlen(typed->text)) && !text_starts(meant->text, "@types/"))
        return meant_scoped ? SLIP_SCOPE_DROPPED : SLIP_AFFIX_DROPPED;
    bool affix_changed =
        !typed_scoped && !meant_scoped && stem_is(typed, meant->text + meant->stem_at, meant->stem_len);
    return affix_changed ? SLIP_AFFIX_ADDED : SLIP_NONE;
}

static bool
spelling_close(const struct popular_name *x, const struct popular_name *y)
{
    uint32_t differing = x->letters ^ y->letters;
    differing &= differing - 1;
    return !(differing & (differing - 1)) && abs(x->len - y->len) <= 1;
}

static bool
stems_close(const struct popular_name *x, const struct popular_name *y)
{
    return x->stem_hash == y->stem_hash || x->stem_hash == y->hash || x->hash == y->stem_hash;
}

static unsigned
reach_of(enum slip slip, size_t len)
{
    return len < SHORTEST ? 0 : reach[slip][len < SHORTEST + LENGTHS ? len - SHORTEST : LENGTHS - 1];
}

static unsigned
reach_between(const struct popular_name *typed, const struct popular_name *meant)
{
    size_t stem_len = typed->stem_len < meant->stem_len ? typed->stem_len : meant->stem_len;
    unsigned spelling = reach_of(spelling_slip(typed->text, meant->text), meant->len);
    unsigned stem = reach_of(stem_slip(typed, meant), stem_len);
    return spelling > stem ? spelling : stem;
}

/* The entry of the list that is this name, or else one in its scope: only a scope's owner can publish in it. */
static const struct popular_name *
vouching_entry(const struct popular *list, const struct popular_name *typed)
{
    size_t scope = *typed->text == '@' ? typed->stem_at : 0;
    for (const struct popular_name *name = list->names; name < list->names + list->count; name++)
        if (scope ? name->stem_at == scope && !memcmp(name->text, typed->text, scope)
                  : name->hash == typed->hash && text_eq(name->text, typed->text))
            return name;
    return NULL;
}

/* Of the names within reach that have at least DOWNLOADS, the one that is furthest within it. */
static const char *
nearest(const struct popular *list, const struct popular_name *typed, unsigned percent, long long downloads)
{
    const char *best = NULL;
    double least = percent;
    for (size_t i = 0; i < list->count; i++) {
        const struct popular_name *meant = &list->names[i];
        if (!spelling_close(typed, meant) && !stems_close(typed, meant))
            continue;
        if (meant->downloads < downloads || text_eq(typed->text, meant->text))
            continue;
        unsigned ranks = reach_between(typed, meant);
        if (ranks && 100.0 * (double)i / ranks < least) {
            least = 100.0 * (double)i / ranks;
            best = meant->text;
        }
    }
    return best;
}

const char *
lookalike_within(const struct popular *list, const struct ecosystem *e, const char *normal_name, unsigned percent)
{
    if (!list->count || !e->name_valid(normal_name))
        return NULL;
    struct popular_name typed = describe(e, normal_name);
    const struct popular_name *own = vouching_entry(list, &typed);
    long long downloads = 0;
    if (own && (*normal_name == '@' || !own->downloads ||
                __builtin_mul_overflow(own->downloads, FAR_MORE_DOWNLOADS, &downloads)))
        return NULL;
    return nearest(list, &typed, percent, downloads);
}

const char *
lookalike_of(struct arena *a, const struct popular *list, const struct ecosystem *e, const char *normal_name)
{
    const char *meant = lookalike_within(list, e, normal_name, 100);
    return meant ? text_copy(a, meant) : NULL;
}

/* Age is free to a squatter, and so is a burst of releases. Months of upkeep under a name nobody removed are not. */
bool
lookalike_established(time_t name_age, size_t releases, time_t first_to_last_release)
{
    return name_age >= ESTABLISHED_AGE && releases >= ESTABLISHED_RELEASES && first_to_last_release >= ESTABLISHED_SPAN;
}

const char *
lookalike_suggest(struct arena *a, const struct popular *list, const struct ecosystem *e, const char *normal_name)
{
    const char *meant = lookalike_behind_import(e, normal_name);
    if (!meant && list->count && e->name_valid(normal_name)) {
        struct popular_name typed = describe(e, normal_name);
        meant = nearest(list, &typed, SUGGESTION_PERCENT, 0);
    }
    return meant ? text_copy(a, meant) : NULL;
}
