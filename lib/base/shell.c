#include "lib/base/shell.h"

static const char *
double_quoted(const char *s, struct buf *word, bool strict)
{
    for (; *s != '"'; s++) {
        if (!*s || (strict && strchr("$`", *s)))
            return NULL;
        bool escape = *s == '\\' && s[1] && strchr(strict ? "$`\"\\\n" : "\"\\", s[1]);
        s += escape;
        if (!escape || *s != '\n')
            buf_putc(word, *s);
    }
    return s + 1;
}

/* Reads one word and returns its end, or NULL. STRICT refuses what a shell would give a meaning. */
static const char *
read_word(struct arena *a, const char *s, bool strict, strv *words)
{
    struct buf word = { .arena = a };
    if (strict && strchr("#~!", *s))
        return NULL;
    while (s && *s && !strchr(strict ? " \t\n&;" : TEXT_SPACE, *s)) {
        if (*s == '\'') {
            const char *end = strchr(s + 1, '\'');
            if (!end)
                return NULL;
            buf_add(&word, s + 1, (size_t)(end - s - 1));
            s = end + 1;
        } else if (*s == '"') {
            s = double_quoted(s + 1, &word, strict);
        } else if (*s == '\\') {
            if (!s[1])
                return NULL;
            if (s[1] != '\n')
                buf_putc(&word, s[1]);
            s += 2;
        } else if (strict && strchr("$`|<>()*?[]{}", *s)) {
            return NULL;
        } else {
            buf_putc(&word, *s++);
        }
    }
    PUSH(a, *words, buf_text(&word));
    return s;
}

bool
shell_parse(struct arena *a, const char *s, shell_commands *commands)
{
    struct shell_command command = { 0 };
    *commands = (shell_commands){ 0 };
    while (s) {
        s += strspn(s, " \t");
        if (text_starts(s, "\\\n") || (*s == '\n' && !command.words.n)) {
            s += 1 + (*s == '\\');
        } else if (!*s && !command.words.n) {
            return commands->n && !command.after_success;
        } else if (!*s || strchr(";\n&", *s)) {
            if (!command.words.n || (*s == '&' && s[1] != '&'))
                return false;
            PUSH(a, *commands, command);
            command = (struct shell_command){ .after_success = *s == '&' };
            s += (*s != '\0') + (*s == '&');
        } else {
            s = read_word(a, s, true, &command.words);
        }
    }
    return false;
}

bool
shell_split(struct arena *a, const char *text, strv *words)
{
    *words = (strv){ 0 };
    while (text && *(text += strspn(text, TEXT_SPACE)))
        text = read_word(a, text, false, words);
    return text != NULL;
}

const char *
shell_join(struct arena *a, strv words)
{
    strv quoted = { 0 };
    EACH (word, words)
        PUSH(a, quoted, text_shell_quote(a, *word));
    return strv_join(a, quoted, " ");
}
