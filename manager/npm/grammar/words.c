/* npm's option parser: any number of dashes, shorthands, abbreviations and "no-". */
#include "manager/npm/grammar/grammar.h"
#include "manager/npm/grammar/parse.h"

#include <strings.h>

#define NEGATION "no-"

/* These take no word for their value that looks like an option. The others take any. */
static const char plain_strings[] =
    "call diff-dst-prefix diff-src-prefix editor git heading init-author-email init-author-name init-license init-type "
    "init.author.email init.author.name init.license message pack-destination preid save-prefix scope searchexclude "
    "searchopts shell tag tag-version-prefix user-agent viewer";

/* Flags that take one of these words too, if it follows. */
static const struct {
    const char *options;
    const char *words;
} flag_words[] = { { "color", "always" }, { "browser expect-results optional production workspaces yes", "null" } };

/* With "no-" any option is a flag, but one of these still takes a word that does not look like short options. */
static const char greedy_flags[] =
    "browser _auth allow-scripts ca cert cidr cpu diff key libc min-release-age-exclude name node-options noproxy orgs "
    "os otp package packages password replace-registry-host scopes script-shell token-description workspace";

struct reader {
    struct arena *arena;
    bool is_npx;
    /* The words still to be read, last first, so that a shorthand's words can be put back cheaply. */
    strv stack;
    size_t unread;     /* how much of the stack is still as it was typed */
    const char *typed; /* the typed word that the present one is, or came from */
    struct words *words;
};

static void
put_back(struct reader *r, strv words)
{
    for (size_t i = words.n; i > 0; i--)
        PUSH(r->arena, r->stack, words.v[i - 1]);
}

/* NULL at the end. */
static const char *
peek(const struct reader *r)
{
    if (r->stack.n == 0)
        return NULL;
    return r->stack.v[r->stack.n - 1];
}

static const char *
take(struct reader *r)
{
    const char *word = peek(r);
    r->stack.n--;
    if (r->unread > r->stack.n)
        r->unread = r->stack.n;
    return word;
}

/* Two dashes, or more. */
static bool
is_separator(const char *word)
{
    return text_starts(word, "--") && text_only(word, "-");
}

static bool
is_operand(const char *word)
{
    return !text_starts(word, "-") || text_eq(word, "-");
}

static bool
is_value_of(const char *name, const char *word)
{
    if (!word || is_separator(word))
        return false;
    if (!text_among(name, plain_strings))
        return true;
    /* For this purpose, what looks like an option has one dash or two. */
    return is_operand(word) || text_starts(word, "---");
}

static bool
flag_takes(const char *name, const char *word)
{
    if (!word || !*word)
        return false;
    for (size_t i = 0; i < COUNT(flag_words); i++)
        if (text_among(name, flag_words[i].options) && text_among(word, flag_words[i].words))
            return true;

    bool is_short_options = !is_operand(word) && !text_starts(word, "--");
    return text_among(name, greedy_flags) && !is_short_options;
}

static void
read_value(struct reader *r, struct given *given)
{
    given->value = "";
    if (is_value_of(given->option.name, peek(r)))
        given->value = take(r);
}

static void
read_flag_word(struct reader *r, struct given *given)
{
    const char *next = peek(r);
    if (text_eq(next, "false"))
        given->negated = !given->negated;
    if (text_among(next, "true false") || flag_takes(given->option.name, next))
        take(r);
}

static struct option_def
definition_of(struct arena *a, const char *name, bool had_equals)
{
    struct option_def def;
    if (option_find(a, npm_options, name, &def))
        return def;
    if (option_find_abbreviated(a, npm_options, name, &def))
        return def;
    return (struct option_def){ .name = name, .takes_value = had_equals, .unknown = true };
}

static void
add_option(struct reader *r, const char *name, bool had_equals)
{
    struct given given = { .typed = r->typed };
    bool had_negation = false;
    while (strncasecmp(name, NEGATION, strlen(NEGATION)) == 0) {
        name += strlen(NEGATION);
        given.negated = !given.negated;
        had_negation = true;
    }

    given.option = definition_of(r->arena, name, had_equals);
    if (given.option.takes_value && !had_negation)
        read_value(r, &given);
    else
        read_flag_word(r, &given);
    PUSH(r->arena, r->words->options, given);
}

/* npx has its own meaning for two names. */
static const char *
npx_name(const char *name)
{
    if (text_eq(name, "p"))
        return "package";
    if (text_eq(name, "no-install"))
        return "no-yes";
    return name;
}

static void
read_option(struct reader *r, const char *word)
{
    const char *name = env_name(r->arena, word + strspn(word, "-"));
    if (r->is_npx)
        name = npx_name(name);

    /* What follows '=' becomes the next word, even if the option will not take it. */
    const char *value = text_after(strchr(word, '='), "=");
    if (value)
        PUSH(r->arena, r->stack, value);

    strv expansion = npm_shorthand_expand(r->arena, name);
    if (expansion.n > 0)
        put_back(r, expansion);
    else
        add_option(r, name, value != NULL);
}

/* Every word after the present one is an operand. */
static void
end_options(struct reader *r, size_t typed_count)
{
    r->words->options_end = typed_count - r->unread - 1;
    while (r->stack.n > 0)
        PUSH(r->arena, r->words->operands, take(r));
}

void
npm_words(struct arena *a, strv args, bool is_npx, struct words *words)
{
    struct reader r = { .arena = a, .is_npx = is_npx, .unread = args.n, .typed = "", .words = words };
    *words = (struct words){ .options_end = args.n };
    put_back(&r, args);

    while (r.stack.n > 0) {
        if (r.stack.n == r.unread)
            r.typed = peek(&r);
        const char *word = take(&r);

        if (is_separator(word)) {
            end_options(&r, args.n);
        } else if (is_operand(word)) {
            PUSH(a, words->operands, word);
            if (is_npx)
                end_options(&r, args.n);
        } else {
            read_option(&r, word);
        }
    }
}
