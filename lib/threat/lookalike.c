#include "lib/threat/lookalike.h"

#include "lib/base/date.h"

#include <ctype.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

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

static bool
is_scoped(const char *name)
{
    return *name == '@';
}

/* The length of NAME's scope or prefix, or 0. First letters are compared first, for speed. */
static size_t
prefix_length(const struct ecosystem *e, const char *name)
{
    if (is_scoped(name)) {
        const char *slash = strchr(name, '/');
        if (slash)
            return (size_t)(slash + 1 - name);
    }
    for (const char *const *prefix = e->prefixes; prefix && *prefix; prefix++)
        if (*name == **prefix && text_starts(name, *prefix))
            return strlen(*prefix);
    return 0;
}

static size_t
suffix_length(const struct ecosystem *e, const char *name, size_t len)
{
    for (const char *const *suffix = e->suffixes; suffix && *suffix; suffix++) {
        size_t n = strlen(*suffix);
        if (n >= len)
            continue;
        const char *ending = name + len - n;
        if (*ending == **suffix && text_eq(ending, *suffix))
            return n;
    }
    return 0;
}

/* Only one affix is taken off. */
static void
find_stem(struct popular_name *name, const struct ecosystem *e, size_t len)
{
    size_t before = prefix_length(e, name->text);
    size_t after = 0;
    if (!before)
        after = suffix_length(e, name->text, len);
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
    name.stem_hash = name.hash;
    if (name.stem_len != len)
        name.stem_hash = hash_of(text + name.stem_at, name.stem_len);
    return name;
}

/* A short cut for nearly every line: such a name is valid and normal in each ecosystem. */
static bool
is_plain(const char *name, size_t len)
{
    if (len == 0 || len > LONGEST_PLAIN)
        return false;

    char previous = '-'; /* so that none may come first */
    for (size_t i = 0; i < len; i++) {
        char c = name[i];
        bool letter = c >= 'a' && c <= 'z';
        bool digit = c >= '0' && c <= '9';
        bool joins = c == '-' && previous != '-';
        if (!letter && !digit && !joins)
            return false;
        previous = c;
    }
    return previous != '-';
}

/* REST follows the name on its line. 0 if it has no count. */
static long long
downloads_in(const char *rest)
{
    if (!*rest || *rest == '#')
        return 0;
    long long downloads = strtoll(rest, NULL, 10);
    return MAX(downloads, 0);
}

static void
take_line(struct arena *a, struct popular *list, const struct ecosystem *e, char *line)
{
    char *start = line + strspn(line, TEXT_SPACE);
    size_t len = strcspn(start, TEXT_SPACE "#");
    long long downloads = downloads_in(start + len);
    start[len] = '\0';

    const char *name = start;
    if (!is_plain(name, len)) {
        if (!e->name_valid(name))
            return;
        name = e->name_normal(a, name);
    }

    struct popular_name *entry = &list->names[list->count++];
    *entry = describe(e, name);
    entry->downloads = downloads;
}

void
popular_parse(struct arena *a, struct popular *list, const struct ecosystem *e, const char *text)
{
    *list = (struct popular){ 0 };
    if (!text || e == NULL)
        return;
    size_t lines = 1;
    for (const char *end = strchr(text, '\n'); end; end = strchr(end + 1, '\n'))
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
        if (tolower((unsigned char)*x) != tolower((unsigned char)*y))
            return false;
        if (!*x)
            return true;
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
        if (y[head] != '-' || x[tail] != '-')
            continue;
        if (memcmp(x, y + head + 1, tail) == 0 && memcmp(x + tail + 1, y, head) == 0)
            return true;
    }
    return false;
}

/* To the eye or the ear. */
static bool
letters_alike(char x, char y)
{
    static const char *const groups[] = { "aeiouy", "1il", "0o", "5sz", "ck", "gq", "vu" };
    for (size_t i = 0; i < COUNT(groups); i++)
        if (strchr(groups[i], x) && strchr(groups[i], y))
            return true;
    return false;
}

/* A place on the keyboard. ACROSS counts half keys: each row starts half a key to the right of the one above. */
struct key {
    int row, across;
};

static bool
find_key(char c, struct key *key)
{
    static const char *const rows[] = { "1234567890-", "qwertyuiop", "asdfghjkl", "zxcvbnm" };
    for (int row = 0; row < (int)COUNT(rows); row++) {
        const char *at = strchr(rows[row], c);
        if (at) {
            *key = (struct key){ .row = row, .across = 2 * (int)(at - rows[row]) + row };
            return true;
        }
    }
    return false;
}

static bool
keys_touch(char x, char y)
{
    struct key first;
    struct key second;
    if (!find_key(x, &first) || !find_key(y, &second))
        return false;
    return abs(first.row - second.row) <= 1 && abs(first.across - second.across) <= 2;
}

/* Does the letter at AT repeat the one before it? */
static bool
is_doubled(const char *name, size_t at)
{
    return at > 0 && name[at] == name[at - 1];
}

/* Of the letter that TYPED has at AT. */
static enum slip
unless_at_an_end(enum slip slip, const char *typed, size_t at)
{
    if (at == 0 || !typed[at + 1])
        return SLIP_AT_AN_END;
    return slip;
}

static enum slip
letter_slip(const char *typed, const char *meant)
{
    size_t same = 0;
    while (typed[same] && typed[same] == meant[same])
        same++;
    const char *x = typed + same;
    const char *y = meant + same;

    bool one_added = *x && text_eq(x + 1, y);
    if (one_added && is_doubled(typed, same))
        return SLIP_DOUBLING;
    if (one_added)
        return unless_at_an_end(SLIP_ADDED, typed, same);

    bool one_dropped = *y && text_eq(x, y + 1);
    if (one_dropped && is_doubled(meant, same))
        return SLIP_DOUBLING;
    if (one_dropped)
        return SLIP_DROPPED;

    if (!*x || !*y)
        return SLIP_NONE;
    if (text_eq(x + 1, y + 1)) {
        if (letters_alike(*x, *y) || keys_touch(*x, *y))
            return SLIP_NEAR_LETTER;
        return unless_at_an_end(SLIP_OTHER_LETTER, typed, same);
    }

    bool swapped = x[0] == y[1] && x[1] == y[0];
    if (swapped && text_eq(x + 2, y + 2))
        return SLIP_SWAP;
    return SLIP_NONE;
}

static enum slip
spelling_slip(const char *typed, const char *meant)
{
    if (same_but_for_separators(typed, meant)) {
        if (is_scoped(meant) && !is_scoped(typed))
            return SLIP_SCOPE_DROPPED;
        return SLIP_SEPARATOR;
    }
    if (words_exchanged(typed, meant))
        return SLIP_WORD_ORDER;
    return letter_slip(typed, meant);
}

static bool
stem_is(const struct popular_name *name, const char *s, size_t len)
{
    return name->stem_len == len && memcmp(name->text + name->stem_at, s, len) == 0;
}

static enum slip
stem_slip(const struct ecosystem *e, const struct popular_name *typed, const struct popular_name *meant)
{
    if (stem_is(typed, meant->text, strlen(meant->text)))
        return is_scoped(typed->text) ? SLIP_SCOPE_ADDED : SLIP_AFFIX_ADDED;

    /* "@types/x" describes x: it is no other spelling of it. */
    if (stem_is(meant, typed->text, strlen(typed->text)) && !text_starts(meant->text, e->describing_scope))
        return is_scoped(meant->text) ? SLIP_SCOPE_DROPPED : SLIP_AFFIX_DROPPED;

    if (is_scoped(typed->text) || is_scoped(meant->text))
        return SLIP_NONE;
    /* One affix for another. */
    if (stem_is(typed, meant->text + meant->stem_at, meant->stem_len))
        return SLIP_AFFIX_ADDED;
    return SLIP_NONE;
}

static uint32_t
without_lowest_bit(uint32_t bits)
{
    return bits & (bits - 1);
}

/* One slip changes the set of letters by two at most, and the length by one. */
static bool
spelling_close(const struct popular_name *x, const struct popular_name *y)
{
    uint32_t differing = x->letters ^ y->letters;
    return without_lowest_bit(without_lowest_bit(differing)) == 0 && abs(x->len - y->len) <= 1;
}

static bool
stems_close(const struct popular_name *x, const struct popular_name *y)
{
    return x->stem_hash == y->stem_hash || x->stem_hash == y->hash || x->hash == y->stem_hash;
}

static unsigned
reach_of(enum slip slip, size_t len)
{
    if (len < SHORTEST)
        return 0;
    return reach[slip][MIN(len - SHORTEST, LENGTHS - 1)];
}

static unsigned
reach_between(const struct ecosystem *e, const struct popular_name *typed, const struct popular_name *meant)
{
    unsigned spelling = reach_of(spelling_slip(typed->text, meant->text), meant->len);
    unsigned stem = reach_of(stem_slip(e, typed, meant), MIN(typed->stem_len, meant->stem_len));
    return MAX(spelling, stem);
}

/* Only a scope's owner can publish in it, so one popular name in a scope vouches for all. */
static bool
scope_is_listed(const struct popular *list, const struct popular_name *typed)
{
    for (const struct popular_name *name = list->names; name < list->names + list->count; name++)
        if (name->stem_at == typed->stem_at && memcmp(name->text, typed->text, typed->stem_at) == 0)
            return true;
    return false;
}

static const struct popular_name *
own_entry(const struct popular *list, const struct popular_name *typed)
{
    for (const struct popular_name *name = list->names; name < list->names + list->count; name++)
        if (name->hash == typed->hash && text_eq(name->text, typed->text))
            return name;
    return NULL;
}

/* Of the names within reach that have at least DOWNLOADS, the one that is furthest within it. */
static const char *
nearest(const struct popular *list, const struct ecosystem *e, const struct popular_name *typed, unsigned percent,
        long long downloads)
{
    const char *best = NULL;
    double least = percent;
    for (size_t rank = 0; rank < list->count; rank++) {
        const struct popular_name *meant = &list->names[rank];
        if (!spelling_close(typed, meant) && !stems_close(typed, meant))
            continue;
        if (meant->downloads < downloads || text_eq(typed->text, meant->text))
            continue;

        unsigned ranks = reach_between(e, typed, meant);
        if (!ranks)
            continue;
        double percent_of_reach = 100.0 * (double)rank / ranks;
        if (percent_of_reach < least) {
            least = percent_of_reach;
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
    if (is_scoped(normal_name)) {
        if (scope_is_listed(list, &typed))
            return NULL;
        return nearest(list, e, &typed, percent, 0);
    }

    const struct popular_name *own = own_entry(list, &typed);
    if (!own)
        return nearest(list, e, &typed, percent, 0);
    /* A name that is popular itself can only be mistaken for one that is known to be far more so. */
    if (!own->downloads || own->downloads > LLONG_MAX / FAR_MORE_DOWNLOADS)
        return NULL;
    return nearest(list, e, &typed, percent, own->downloads * FAR_MORE_DOWNLOADS);
}

const char *
lookalike_of(struct arena *a, const struct popular *list, const struct ecosystem *e, const char *normal_name)
{
    return text_copy(a, lookalike_within(list, e, normal_name, 100));
}

/* Age is free to a squatter, and so is a burst of releases. Months of upkeep under a name nobody removed are not. */
bool
lookalike_established(time_t name_age, size_t releases, time_t first_to_last_release)
{
    return name_age >= ESTABLISHED_AGE && releases >= ESTABLISHED_RELEASES && first_to_last_release >= ESTABLISHED_SPAN;
}

const char *
lookalike_behind_import(const struct ecosystem *e, const char *normal_name)
{
    if (!e || !e->import_names)
        return NULL;
    for (const struct import_name *name = e->import_names; name->module; name++)
        if (text_eq(normal_name, name->module))
            return name->package;
    return NULL;
}

const char *
lookalike_suggest(struct arena *a, const struct popular *list, const struct ecosystem *e, const char *normal_name)
{
    const char *package = lookalike_behind_import(e, normal_name);
    if (package)
        return package;
    if (!list->count || !e->name_valid(normal_name))
        return NULL;

    struct popular_name typed = describe(e, normal_name);
    return text_copy(a, nearest(list, e, &typed, SUGGESTION_PERCENT, 0));
}
