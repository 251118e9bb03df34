/* The part of lib/command/options.h that reads words as the getopt family does. */
#include "lib/command/options.h"

struct reader {
    struct arena *arena;
    const struct getopt_style *style;
    strv args;
    size_t at; /* the word that is being read */
    struct words *words;
};

/* ATTACHED is the value that came in the same word, if any. */
static struct verdict
add_option(struct reader *r, struct given given, const char *attached)
{
    if (attached) {
        given.value = attached;
        if (!given.option.takes_value)
            given.option.unknown = true;
    } else if (given.option.takes_value) {
        if (r->at + 1 >= r->args.n)
            return given_refuse(r->arena, &given, "needs a value");
        r->at++;
        given.value = r->args.v[r->at];
    }
    PUSH(r->arena, r->words->options, given);
    return ALLOW;
}

static struct option_def
long_definition(const struct reader *r, const char *name)
{
    struct option_def def;
    /* A single letter in the table is a short option, which two dashes do not name. */
    if (strlen(name) > 1 && option_find(r->arena, r->style->table, name, &def))
        return def;
    if (r->style->abbreviations && option_find_abbreviated(r->arena, r->style->table, name, &def))
        return def;
    return (struct option_def){ .name = name, .unknown = true };
}

static struct verdict
read_long_option(struct reader *r, const char *word)
{
    const char *name = env_name(r->arena, text_after(word, "--"));
    const struct given given = { .option = long_definition(r, name), .typed = word };
    return add_option(r, given, text_after(strchr(word, '='), "="));
}

static struct option_def
short_definition(const struct reader *r, const char *letter)
{
    struct option_def def;
    if (option_find(r->arena, r->style->table, letter, &def))
        return def;
    return (struct option_def){ .name = letter, .unknown = true };
}

/* REST is what follows the option's letter. NULL if it holds no value. */
static const char *
short_value(const struct reader *r, const char *rest)
{
    if (*rest == '\0')
        return NULL;
    if (*rest == '=' && !r->style->abbreviations)
        return rest + 1;
    return rest;
}

/* Each letter is an option, up to one that takes a value. */
static struct verdict
read_short_options(struct reader *r, const char *word)
{
    for (const char *p = word + 1; *p; p++) {
        const char *letter = text_slice(r->arena, p, 1);
        const struct given given = { .option = short_definition(r, letter),
                                     .typed = text_format(r->arena, "-%s", letter) };
        if (given.option.takes_value)
            return add_option(r, given, short_value(r, p + 1));
        PUSH(r->arena, r->words->options, given);
    }
    return ALLOW;
}

static struct verdict
read_word(struct reader *r, const char *word)
{
    if (text_starts(word, "--"))
        return read_long_option(r, word);
    if (text_starts(word, "-") && !text_eq(word, "-"))
        return read_short_options(r, word);
    PUSH(r->arena, r->words->operands, word);
    return ALLOW;
}

/* Every word after the present one is an operand. */
static void
end_options(struct reader *r)
{
    r->words->options_end = r->at;
    for (size_t i = r->at + 1; i < r->args.n; i++)
        PUSH(r->arena, r->words->operands, r->args.v[i]);
}

struct verdict
words_getopt(struct arena *a, const struct getopt_style *style, strv args, struct words *words)
{
    struct reader r = { .arena = a, .style = style, .args = args, .words = words };
    *words = (struct words){ .options_end = args.n };

    for (; r.at < args.n; r.at++) {
        if (text_eq(args.v[r.at], "--")) {
            end_options(&r);
            break;
        }
        struct verdict v = read_word(&r, args.v[r.at]);
        if (verdict_stops(v))
            return v;
        if (style->ends_options && style->ends_options(words)) {
            end_options(&r);
            break;
        }
    }
    return ALLOW;
}

bool
words_at_operand(const struct words *words)
{
    return words->operands.n > 0;
}
