#include "lib/base/shell.h"

#define LINE_CONTINUATION "\\\n"

/* Each member is a set of characters. Those that a shell would give a meaning are refused. */
struct dialect {
    const char *ends_word;
    const char *refused_first;                           /* at the start of a word */
    const char *refused;                                 /* outside quotes */
    const char *refused_in_quotes, *escapable_in_quotes; /* between double quotes */
};

static const struct dialect script_dialect = {
    .ends_word = " \t\n&;",
    .refused_first = "#~!",
    .refused = "$`|<>()*?[]{}",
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

/* Reads words up to an operator, a newline or the end of the script, and returns that place, or NULL. */
static const char *
read_command(struct arena *a, const char *s, strv *words)
{
    while (*s && !is_in(*s, ";&\n")) {
        s = read_word(a, &script_dialect, s, words);
        if (!s)
            return NULL;
        s = skip_blanks(s, " \t");
    }
    return s;
}

bool
shell_parse(struct arena *a, const char *script, shell_commands *commands)
{
    *commands = (shell_commands){ 0 };
    if (!script)
        return false;

    bool after_success = false;
    const char *s = skip_blanks(script, " \t\n");
    while (*s) {
        struct shell_command command = { .after_success = after_success };
        s = read_command(a, s, &command.words);
        if (!s || command.words.n == 0)
            return false;

        after_success = text_starts(s, "&&");
        if (after_success)
            s += strlen("&&");
        else if (*s == '&')
            return false;
        else if (*s == ';')
            s++;

        PUSH(a, *commands, command);
        s = skip_blanks(s, " \t\n");
    }

    /* "&&" needs a command after it. */
    return commands->n > 0 && !after_success;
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
