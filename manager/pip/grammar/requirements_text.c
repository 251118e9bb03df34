#include "manager/pip/grammar/requirements_text.h"

#include "registry/pypi/names.h"

enum {
    CODING_LINES = 2,        /* how far pip looks for a "coding:" comment */
    MAX_EXPANDED = 64 << 10, /* beyond this length of a line, variables stay as they are written */
};

/* In these, every ASCII byte is that character. */
#define ASCII_EXTENSIONS                                                                                               \
    "utf-8* utf8 ascii us-ascii latin* iso-8859* iso8859* cp125* windows-125* koi8* euc* gb2312 gbk"

/* The encoding that TEXT names if it starts with "coding:" or "coding="; otherwise "". */
static const char *
encoding_named(struct arena *a, const char *text)
{
    const char *rest = text_or(text_after(text, "coding:"), text_after(text, "coding="));
    if (!rest)
        return "";
    rest += strspn(rest, TEXT_SPACE);
    const char *name = text_slice(a, rest, strspn(rest, TEXT_ALNUM "-_."));
    return pypi_ecosystem.name_normal(a, name);
}

/* Under an encoding such as UTF-7, pip would see other lines than the gate does. */
static bool
declares_odd_encoding(struct arena *a, const char *line)
{
    if (!text_starts(line, "#"))
        return false;
    for (const char *p = strstr(line, "coding"); p; p = strstr(p + 1, "coding")) {
        const char *name = encoding_named(a, p);
        if (*name && !text_among(name, ASCII_EXTENSIONS))
            return true;
    }
    return false;
}

/* Bytes that are not UTF-8 are read as Latin-1: only comments and paths can hold them. */
static const char *
as_utf8(struct arena *a, const char *text)
{
    struct buf utf8 = { .arena = a };
    while (*text) {
        size_t length = text_utf8_length(text);
        if (length > 0) {
            buf_add(&utf8, text, length);
            text += length;
        } else {
            buf_put_utf8(&utf8, (unsigned char)*text);
            text++;
        }
    }
    return buf_text(&utf8);
}

static strv
split_as_python(struct arena *a, const char *text)
{
    /* Python ends a line at each of these too. */
    static const char *const breaks[] = {
        "\v", "\f", "\x1c", "\x1d", "\x1e", "\xc2\x85", "\xe2\x80\xa8", "\xe2\x80\xa9"
    };

    for (size_t i = 0; i < COUNT(breaks); i++)
        if (strstr(text, breaks[i]))
            text = text_replace(a, text, breaks[i], "\n");
    return text_lines(a, text);
}

bool
requirements_decode(struct arena *a, const struct buf *bytes, strv *lines)
{
    const char *text = text_decode(a, buf_text(bytes), bytes->len);
    if (!text)
        return false;

    *lines = split_as_python(a, as_utf8(a, text));
    for (size_t i = 0; i < lines->n && i < CODING_LINES; i++)
        if (declares_odd_encoding(a, lines->v[i]))
            return false;
    return true;
}

static const char *
join_continued(struct arena *a, strv lines, size_t *at)
{
    struct buf joined = { .arena = a };
    while (*at < lines.n) {
        const char *line = lines.v[*at];
        (*at)++;

        /* A comment is never continued. The space keeps it a comment after a line that was. */
        bool is_comment = line[strspn(line, " \t")] == '#';
        if (is_comment)
            buf_putc(&joined, ' ');
        if (is_comment || !text_ends(line, "\\")) {
            buf_puts(&joined, line);
            break;
        }
        buf_add(&joined, line, strlen(line) - 1);
    }
    return buf_text(&joined);
}

/* A '#' inside a word, as in a URL, starts no comment. */
static const char *
without_comment(struct arena *a, const char *line)
{
    for (const char *hash = strchr(line, '#'); hash; hash = strchr(hash + 1, '#'))
        if (hash == line || strchr(" \t", hash[-1]))
            return text_slice(a, line, (size_t)(hash - line));
    return line;
}

/* TEXT follows "${". NULL unless it goes on with the name of a variable that has a value, and a brace. */
static const char *
variable_value(struct arena *a, const char *text, strv env)
{
    size_t length = strspn(text, TEXT_UPPER TEXT_DIGITS "_");
    if (text[length] != '}')
        return NULL;
    const char *value = env_get(env, text_slice(a, text, length));
    if (text_eq(value, ""))
        return NULL;
    return value;
}

static const char *
with_variables(struct arena *a, const char *line, strv env)
{
    struct buf out = { .arena = a };
    for (const char *start = strstr(line, "${"); start; start = strstr(line, "${")) {
        bool has_room = out.len < MAX_EXPANDED;
        buf_add(&out, line, (size_t)(start - line));
        line = text_after(start, "${");

        const char *value = variable_value(a, line, env);
        if (value && has_room) {
            buf_puts(&out, value);
            line = strchr(line, '}') + 1;
        } else {
            buf_puts(&out, "${");
        }
    }
    buf_puts(&out, line);
    return buf_text(&out);
}

const char *
requirements_next_line(struct arena *a, strv lines, size_t *at, strv env)
{
    const char *line = join_continued(a, lines, at);
    line = text_trim(a, without_comment(a, line));
    line = with_variables(a, line, env);
    return text_replace(a, line, "\t", " ");
}
