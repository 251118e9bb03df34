#include "lib/command/options.h"

/* Counts the options that have SPELLING, or with PREFIX a long spelling that starts with it. */
static size_t
search(struct arena *a, const struct option_row *row, const char *spelling, bool prefix, struct option_def *def)
{
    size_t found = 0, len = strlen(spelling);
    for (; len && row->options; row++) {
        for (const char *entry = row->options; *entry; entry += strspn(entry, " ")) {
            const char *end = entry + strcspn(entry, " ");
            bool match = false;
            for (const char *p = entry; p < end && !match; p += strcspn(p, "|= ") + 1) {
                size_t n = strcspn(p, "|= ");
                match = (prefix ? n > 1 && n >= len : n == len) && strncmp(p, spelling, len) == 0;
            }
            if (match && !found++)
                *def = (struct option_def){ text_slice(a, entry, strcspn(entry, "|= ")), row->class, end[-1] == '=',
                                            false };
            if (match && !prefix)
                return 1;
            entry = end;
        }
    }
    return found;
}

bool
option_find(struct arena *a, const struct option_row *table, const char *spelling, struct option_def *def)
{
    return search(a, table, spelling, false, def) > 0;
}

bool
option_find_abbreviated(struct arena *a, const struct option_row *table, const char *prefix, struct option_def *def)
{
    return search(a, table, prefix, true, def) == 1;
}

strv
option_names(struct arena *a, const struct option_row *table, enum option_class class)
{
    strv names = { 0 };
    for (const struct option_row *row = table; row->options; row++) {
        if (row->class != class)
            continue;
        strv entries = text_split(a, row->options, " ");
        EACH (entry, entries)
            PUSH(a, names, text_slice(a, *entry, strcspn(*entry, "|=")));
    }
    return names;
}

const struct given *
words_last(const struct words *words, const char *names)
{
    const struct given *last = NULL;
    EACH (given, words->options)
        if (text_among(given->option.name, names))
            last = given;
    return last;
}

bool
words_flag(const struct words *words, const char *names)
{
    const struct given *given = words_last(words, names);
    return given && !given->negated;
}

const char *
words_value(const struct words *words, const char *names)
{
    const struct given *given = words_last(words, names);
    return given ? given->value : NULL;
}

bool
words_at_operand(const struct words *words)
{
    return words->operands.n > 0;
}

struct cursor {
    struct arena *arena;
    const struct getopt_style *style;
    strv args;
    size_t at;
    struct words *words;
};

/* ATTACHED is the value that came in the same word, if any. */
static struct verdict
record(struct cursor *c, struct given given, const char *attached)
{
    given.value = attached;
    if (given.option.takes_value && !attached) {
        if (c->at + 1 >= c->args.n)
            return given_refuse(c->arena, &given, "needs a value");
        given.value = c->args.v[++c->at];
    }
    if (attached && !given.option.takes_value)
        given.option.unknown = true;
    PUSH(c->arena, c->words->options, given);
    return ALLOW;
}

static struct verdict
long_option(struct cursor *c, const char *word)
{
    const char *name = env_name(c->arena, word + 2), *equals = strchr(word, '=');
    struct given given = { .typed = word };
    bool known = strlen(name) > 1 && option_find(c->arena, c->style->table, name, &given.option);
    if (!known && !(c->style->abbreviations && option_find_abbreviated(c->arena, c->style->table, name, &given.option)))
        given.option = (struct option_def){ .name = name, .unknown = true };
    return record(c, given, equals ? equals + 1 : NULL);
}

static struct verdict
short_options(struct cursor *c, const char *word)
{
    struct verdict v = ALLOW;
    for (const char *p = word + 1; *p; p++) {
        const char *letter = text_slice(c->arena, p, 1);
        struct given given = { .typed = text_format(c->arena, "-%s", letter) };
        if (!option_find(c->arena, c->style->table, letter, &given.option))
            given.option = (struct option_def){ .name = letter, .unknown = true };
        if (given.option.takes_value)
            return record(c, given, p[1] ? p + 1 + (p[1] == '=' && !c->style->abbreviations) : NULL);
        v = record(c, given, NULL);
    }
    return v;
}

struct verdict
words_getopt(struct arena *a, const struct getopt_style *style, strv args, struct words *words)
{
    struct cursor c = { a, style, args, 0, words };
    *words = (struct words){ .options_end = args.n };
    for (; c.at < args.n; c.at++) {
        const char *word = args.v[c.at];
        struct verdict v = ALLOW;
        if (*word == '-' && word[1] && !text_eq(word, "--"))
            v = word[1] == '-' ? long_option(&c, word) : short_options(&c, word);
        else if (!text_eq(word, "--"))
            PUSH(a, words->operands, word);
        if (verdict_stops(v))
            return v;
        if (text_eq(word, "--") || (style->ends_options && style->ends_options(words))) {
            words->options_end = c.at;
            strv_extend(a, &words->operands, strv_from(a, args, c.at + 1));
            break;
        }
    }
    return ALLOW;
}

const char *
given_canonical(struct arena *a, const struct given *given)
{
    if (given->value)
        return text_format(a, "--%s=%s", given->option.name, given->value);
    return text_format(a, "--%s%s", given->negated ? "no-" : "", given->option.name);
}

struct verdict
given_refuse(struct arena *a, const struct given *given, const char *why)
{
    return verdict_stop(a, REASON_BAD_OPTION, "Run the command again without it.", "the option \"%.200s\" %s.",
                        given->typed, why);
}

struct verdict
words_screen(struct arena *a, const struct words *words, bool elevated, givenv *kept)
{
    EACH (given, words->options) {
        enum option_class class = given->option.class;
        if (class == OPTION_REFUSE)
            return given_refuse(a, given, "would let packages past the gate");
        if (class == OPTION_KEEP && !given->option.unknown)
            PUSH(a, *kept, *given);
        if (!elevated)
            continue;
        if (given->option.unknown)
            return given_refuse(a, given, "is not one that the gate knows, so it cannot reach root");
        if (class == OPTION_OWN)
            return given_refuse(a, given, "could change what root reads, writes or runs");
    }
    return ALLOW;
}
