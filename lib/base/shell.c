#include "lib/base/shell.h"

#define LINE_CONTINUATION "\\\n"
#define ENDS_WORD " \t\n&;|<>"
#define DEV_NULL "/dev/null"

/* Each member is a set of characters. Those that a shell would give a meaning are refused. */
struct dialect {
    const char *ends_word;
    const char *refused_first;                           /* at the start of a word */
    const char *refused;                                 /* outside quotes */
    const char *refused_in_quotes, *escapable_in_quotes; /* between double quotes */
};

static const struct dialect script_dialect = {
    .ends_word = ENDS_WORD,
    .refused_first = "#~!",
    .refused = "$`()*?[]{}",
    .refused_in_quotes = "$`",
    .escapable_in_quotes = "$`\"\\\n",
};

static const struct dialect quotes_dialect = {
    .ends_word = TEXT_SPACE,
    .refused_first = "",
    .refused = "",
    .refused_in_quotes = "",
    .escapable_in_quotes = "\"\\",
};

static bool
is_in(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

/* Each of these readers adds to WORD, and returns where it stopped, or NULL to refuse. */

/* S follows a backslash. */
static const char *
read_escaped(const char *s, struct buf *word)
{
    if (*s == '\0')
        return NULL;
    if (*s != '\n')
        buf_putc(word, *s);
    return s + 1;
}

/* S follows the opening quote. */
static const char *
read_single_quoted(const char *s, struct buf *word)
{
    const char *end = strchr(s, '\'');
    if (!end)
        return NULL;
    buf_add(word, s, (size_t)(end - s));
    return end + 1;
}

/* S follows the opening quote. */
static const char *
read_double_quoted(const struct dialect *dialect, const char *s, struct buf *word)
{
    while (s && *s != '"') {
        if (*s == '\0' || is_in(*s, dialect->refused_in_quotes))
            return NULL;
        if (*s == '\\' && is_in(s[1], dialect->escapable_in_quotes))
            s = read_escaped(s + 1, word);
        else
            buf_putc(word, *s++);
    }
    if (!s)
        return NULL;
    return s + 1;
}

/* One character, or one quotation. */
static const char *
read_piece(const struct dialect *dialect, const char *s, struct buf *word)
{
    if (*s == '\'')
        return read_single_quoted(s + 1, word);
    if (*s == '"')
        return read_double_quoted(dialect, s + 1, word);
    if (*s == '\\')
        return read_escaped(s + 1, word);
    if (is_in(*s, dialect->refused))
        return NULL;
    buf_putc(word, *s);
    return s + 1;
}

/* Adds one word to WORDS and returns its end, or NULL. */
static const char *
read_word(struct arena *a, const struct dialect *dialect, const char *s, strv *words)
{
    if (is_in(*s, dialect->refused_first))
        return NULL;

    struct buf word = { .arena = a };
    while (*s && !is_in(*s, dialect->ends_word)) {
        s = read_piece(dialect, s, &word);
        if (!s)
            return NULL;
    }
    PUSH(a, *words, buf_text(&word));
    return s;
}

static const char *
skip_blanks(const char *s, const char *blanks)
{
    s += strspn(s, blanks);
    while (text_starts(s, LINE_CONTINUATION)) {
        s += strlen(LINE_CONTINUATION);
        s += strspn(s, blanks);
    }
    return s;
}

static bool
ends_word(char c)
{
    return c == '\0' || is_in(c, ENDS_WORD);
}

/* What follows WORD at S, if it is a whole word there; or NULL. */
static const char *
skip_word(const char *s, const char *word)
{
    const char *rest = text_after(s, word);
    if (!rest || !ends_word(*rest))
        return NULL;
    return rest;
}

/* Each of the next three returns where it stopped, or NULL if S does not start with such a thing. */

static const char *
read_duplication(const char *s, struct shell_streams *streams)
{
    static const struct {
        const char *spelling;
        enum shell_stream changed, copied;
    } duplications[] = {
        { "2>&1", SHELL_STDERR, SHELL_STDOUT },
        { "1>&2", SHELL_STDOUT, SHELL_STDERR },
        { ">&2", SHELL_STDOUT, SHELL_STDERR },
    };

    for (size_t i = 0; i < COUNT(duplications); i++) {
        const char *rest = skip_word(s, duplications[i].spelling);
        if (rest) {
            streams->of[duplications[i].changed] = streams->of[duplications[i].copied];
            return rest;
        }
    }
    return NULL;
}

static const char *
read_null_redirection(const char *s, struct shell_streams *streams)
{
    static const struct {
        const char *spelling;
        enum shell_stream first, last;
    } operators[] = {
        { "<", SHELL_STDIN, SHELL_STDIN },     { ">", SHELL_STDOUT, SHELL_STDOUT },
        { ">>", SHELL_STDOUT, SHELL_STDOUT },  { "1>", SHELL_STDOUT, SHELL_STDOUT },
        { "1>>", SHELL_STDOUT, SHELL_STDOUT }, { "2>", SHELL_STDERR, SHELL_STDERR },
        { "2>>", SHELL_STDERR, SHELL_STDERR }, { "&>", SHELL_STDOUT, SHELL_STDERR },
    };

    for (size_t i = 0; i < COUNT(operators); i++) {
        const char *target = text_after(s, operators[i].spelling);
        if (!target)
            continue;
        const char *rest = skip_word(skip_blanks(target, " \t"), DEV_NULL);
        if (rest) {
            streams->of[operators[i].first] = SHELL_NULL;
            streams->of[operators[i].last] = SHELL_NULL;
            return rest;
        }
    }
    return NULL;
}

/* A plain path, and then everything in it. */
static const char *
read_glob(struct arena *a, const char *s, struct shell_command *command)
{
    size_t len = strspn(s, TEXT_ALNUM "/");
    if (len == 0 || s[len - 1] != '/')
        return NULL;
    const char *rest = skip_word(s + len, "*");
    if (!rest)
        return NULL;

    PUSH(a, command->words, text_slice(a, s, (size_t)(rest - s)));
    command->has_glob = true;
    return rest;
}

/* Digits before an operator are a descriptor's number, and no word. */
static bool
starts_redirection(const char *s)
{
    return is_in(s[strspn(s, TEXT_DIGITS)], "<>") || text_starts(s, "&>");
}

static const char *
read_token(struct arena *a, const char *s, struct shell_command *command)
{
    if (starts_redirection(s))
        return text_or(read_duplication(s, &command->streams), read_null_redirection(s, &command->streams));
    const char *rest = read_glob(a, s, command);
    if (rest)
        return rest;
    return read_word(a, &script_dialect, s, &command->words);
}

static bool
ends_command(const char *s)
{
    if (starts_redirection(s))
        return false;
    return *s == '\0' || is_in(*s, ";&|\n");
}

/* Reads up to an operator, a newline or the end of the script, and returns that place, or NULL. */
static const char *
read_command(struct arena *a, const char *s, struct shell_command *command)
{
    while (!ends_command(s)) {
        s = read_token(a, s, command);
        if (!s)
            return NULL;
        s = skip_blanks(s, " \t");
    }
    return s;
}

/* S follows a command. Returns what follows the operator there, or NULL for a pipe or a background job. */
static const char *
read_operator(const char *s, enum shell_condition *next)
{
    static const struct {
        const char *spelling;
        enum shell_condition next;
    } operators[] = {
        { "&&", SHELL_IF_SUCCESS }, { "||", SHELL_IF_FAILURE }, { ";", SHELL_ALWAYS }, { "\n", SHELL_ALWAYS }
    };

    *next = SHELL_ALWAYS;
    if (*s == '\0')
        return s;
    for (size_t i = 0; i < COUNT(operators); i++) {
        if (text_starts(s, operators[i].spelling)) {
            *next = operators[i].next;
            return s + strlen(operators[i].spelling);
        }
    }
    return NULL;
}

bool
shell_parse(struct arena *a, const char *script, shell_commands *commands)
{
    *commands = (shell_commands){ 0 };
    if (!script)
        return false;

    enum shell_condition condition = SHELL_ALWAYS;
    const char *s = skip_blanks(script, " \t\n");
    while (*s) {
        struct shell_command command = { .condition = condition, .streams = SHELL_UNREDIRECTED };
        s = read_command(a, s, &command);
        if (!s || command.words.n == 0)
            return false;
        s = read_operator(s, &condition);
        if (!s)
            return false;

        PUSH(a, *commands, command);
        s = skip_blanks(s, " \t\n");
    }

    /* "&&" and "||" need a command after them. */
    return commands->n > 0 && condition == SHELL_ALWAYS;
}

bool
shell_is_redirected(struct shell_streams streams)
{
    for (size_t fd = 0; fd < COUNT(streams.of); fd++)
        if (streams.of[fd] != fd)
            return true;
    return false;
}

struct shell_streams
shell_streams_within(struct shell_streams outer, struct shell_streams inner)
{
    for (size_t fd = 0; fd < COUNT(inner.of); fd++)
        if (inner.of[fd] != SHELL_NULL)
            inner.of[fd] = outer.of[inner.of[fd]];
    return inner;
}

bool
shell_split(struct arena *a, const char *text, strv *words)
{
    *words = (strv){ 0 };
    while (text) {
        text += strspn(text, TEXT_SPACE);
        if (*text == '\0')
            return true;
        text = read_word(a, &quotes_dialect, text, words);
    }
    return false;
}

const char *
shell_join(struct arena *a, strv words)
{
    strv quoted = { 0 };
    EACH (word, words)
        PUSH(a, quoted, text_shell_quote(a, *word));
    return strv_join(a, quoted, " ");
}
