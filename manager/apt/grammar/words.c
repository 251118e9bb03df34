/* apt's option parser, in which a flag can take a truth value: --purge=no, --purge no and --no-purge are the same. */
#include "manager/apt/grammar/grammar.h"
#include "manager/apt/grammar/parse.h"

struct reader {
    struct arena *arena;
    strv args;
    size_t at; /* the word that is being read */
    struct words *words;
};

enum apt_truth
apt_truth(struct arena *a, const char *word)
{
    if (!word)
        return APT_NEITHER;
    const char *lower = text_lower(a, word);
    if (text_among(lower, "yes true with on enable 1"))
        return APT_TRUE;
    if (text_among(lower, "no false without off disable 0"))
        return APT_FALSE;
    return APT_NEITHER;
}

/* False if the option has no use for VALUE. */
static bool
offer_value(struct arena *a, struct given *given, const char *value)
{
    if (given->option.takes_value) {
        given->value = value;
        return true;
    }
    /* This one is a level. The gate sets its own, so the number is not kept. */
    if (text_eq(given->option.name, "quiet"))
        return text_only(value, TEXT_DIGITS);

    enum apt_truth truth = apt_truth(a, value);
    if (truth == APT_NEITHER)
        return false;
    given->negated = truth == APT_FALSE;
    return true;
}

/* REST follows the option in its word. False if it is not the option's value, and so may be more options. */
static bool
offer_rest(struct arena *a, struct given *given, const char *rest)
{
    const char *assigned = text_after(rest, "=");
    if (offer_value(a, given, text_or(assigned, rest)))
        return true;
    if (assigned)
        given->option.unknown = true;
    return false;
}

static void
offer_next_word(struct reader *r, struct given *given)
{
    if (r->at + 1 >= r->args.n)
        return;
    const char *next = r->args.v[r->at + 1];
    if (text_starts(next, "-"))
        return;
    if (offer_value(r->arena, given, next))
        r->at++;
}

/* NAME may be a flag's with a truth value before it, such as no-upgrade or with-new-pkgs. */
static struct given
long_option_named(struct arena *a, const char *name)
{
    struct option_def def;
    if (strlen(name) > 1 && option_find(a, apt_options, name, &def))
        return (struct given){ .option = def };

    struct given given = { .option = { .name = name, .unknown = true } };
    const char *dash = strchr(name, '-');
    if (!dash)
        return given;
    enum apt_truth truth = apt_truth(a, text_slice(a, name, (size_t)(dash - name)));
    if (truth == APT_NEITHER)
        return given;

    given.negated = truth == APT_FALSE;
    if (option_find(a, apt_options, dash + 1, &def) && !def.takes_value)
        given.option = def;
    return given;
}

static void
read_long_option(struct reader *r, const char *word)
{
    struct arena *a = r->arena;
    struct given given = long_option_named(a, text_lower(a, env_name(a, text_after(word, "--"))));
    given.typed = word;

    const char *equals = strchr(word, '=');
    if (equals)
        offer_rest(a, &given, equals);
    else
        offer_next_word(r, &given);
    PUSH(a, r->words->options, given);
}

static struct given
short_option_named(struct arena *a, char letter)
{
    struct given given = { .typed = text_format(a, "-%c", letter) };
    if (!option_find(a, apt_options, text_after(given.typed, "-"), &given.option))
        given.option = (struct option_def){ .name = given.typed, .unknown = true };
    return given;
}

/* Each letter is an option, up to one that takes the rest for its value. */
static void
read_short_options(struct reader *r, const char *word)
{
    struct arena *a = r->arena;
    for (const char *letter = word + 1; *letter; letter++) {
        struct given given = short_option_named(a, *letter);
        const char *rest = letter + 1;
        bool took_rest = false;
        if (*rest)
            took_rest = offer_rest(a, &given, rest);
        else
            offer_next_word(r, &given);

        PUSH(a, r->words->options, given);
        if (took_rest)
            return;
    }
}

void
apt_words(struct arena *a, strv args, struct words *words)
{
    struct reader r = { .arena = a, .args = args, .words = words };
    *words = (struct words){ .options_end = args.n };

    for (; r.at < args.n; r.at++) {
        const char *word = args.v[r.at];
        if (text_eq(word, "--")) {
            words->options_end = r.at;
            strv_extend(a, &words->operands, strv_from(a, args, r.at + 1));
            return;
        }
        if (text_starts(word, "--"))
            read_long_option(&r, word);
        else if (text_starts(word, "-") && !text_eq(word, "-"))
            read_short_options(&r, word);
        else
            PUSH(a, words->operands, word);
    }
}
