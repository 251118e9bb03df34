/* npm's shorthands, such as -g, -gs and --silent, which stand for other words. */
#include "manager/npm/grammar/grammar.h"
#include "manager/npm/grammar/parse.h"

static const struct shorthand {
    const char *name;
    const char *option;
    const char *value; /* or NULL */
} shorthands[] = {
    { "enjoy-by", "before" },
    { "d", "loglevel", "info" },
    { "dd", "loglevel", "verbose" },
    { "ddd", "loglevel", "silly" },
    { "quiet", "loglevel", "warn" },
    { "q", "loglevel", "warn" },
    { "s", "loglevel", "silent" },
    { "silent", "loglevel", "silent" },
    { "verbose", "loglevel", "verbose" },
    { "desc", "description" },
    { "help", "usage" },
    { "local", "no-global" },
    { "n", "no-yes" },
    { "no", "no-yes" },
    { "porcelain", "parseable" },
    { "readonly", "read-only" },
    { "reg", "registry" },
    { "iwr", "include-workspace-root" },
    { "ws", "workspaces" },
    { "a", "all" },
    { "c", "call" },
    { "f", "force" },
    { "g", "global" },
    { "L", "location" },
    { "l", "long" },
    { "m", "message" },
    { "p", "parseable" },
    { "C", "prefix" },
    { "S", "save" },
    { "B", "save-bundle" },
    { "D", "save-dev" },
    { "E", "save-exact" },
    { "O", "save-optional" },
    { "P", "save-prod" },
    { "?", "usage" },
    { "H", "usage" },
    { "h", "usage" },
    { "v", "version" },
    { "w", "workspace" },
    { "y", "yes" },
};

static const struct shorthand *
shorthand_named(const char *name)
{
    for (size_t i = 0; i < COUNT(shorthands); i++)
        if (text_eq(shorthands[i].name, name))
            return &shorthands[i];
    return NULL;
}

/* NULL unless exactly one starts with PREFIX. */
static const struct shorthand *
shorthand_abbreviated(const char *prefix)
{
    const struct shorthand *found = NULL;
    for (size_t i = 0; i < COUNT(shorthands); i++) {
        if (!text_starts(shorthands[i].name, prefix))
            continue;
        if (found)
            return NULL;
        found = &shorthands[i];
    }
    return found;
}

/* None for NULL. */
static strv
words_of(struct arena *a, const struct shorthand *shorthand)
{
    strv words = { 0 };
    if (!shorthand)
        return words;
    PUSH(a, words, text_format(a, "--%s", shorthand->option));
    if (shorthand->value)
        PUSH(a, words, shorthand->value);
    return words;
}

/* None unless every letter is a shorthand. */
static strv
words_of_letters(struct arena *a, const char *letters)
{
    strv words = { 0 };
    for (const char *letter = letters; *letter; letter++) {
        const struct shorthand *shorthand = shorthand_named(text_slice(a, letter, 1));
        if (!shorthand)
            return (strv){ 0 };
        strv_extend(a, &words, words_of(a, shorthand));
    }
    return words;
}

/* The readings are tried in npm's order. */
strv
npm_shorthand_expand(struct arena *a, const char *name)
{
    struct option_def def;
    if (!*name || option_find(a, npm_options, name, &def))
        return (strv){ 0 };

    const struct shorthand *exact = shorthand_named(name);
    if (exact)
        return words_of(a, exact);

    strv words = words_of_letters(a, name);
    if (words.n > 0)
        return words;

    if (option_find_abbreviated(a, npm_options, name, &def))
        return (strv){ 0 };
    return words_of(a, shorthand_abbreviated(name));
}
