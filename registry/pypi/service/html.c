#include "registry/pypi/service/html.h"

#include <stdlib.h>

enum { MAX_TAG = 16384 };

static const struct {
    const char *entity, *text;
} entities[] = { { "&amp;", "&" }, { "&lt;", "<" }, { "&gt;", ">" }, { "&quot;", "\"" }, { "&apos;", "'" } };

const char *
html_escape(struct arena *a, const char *text)
{
    for (size_t i = 0; i < COUNT(entities); i++)
        if (strstr(text, entities[i].text))
            text = text_replace(a, text, entities[i].text, entities[i].entity);
    return text;
}

static const char *
unescape(struct arena *a, const char *s)
{
    struct buf out = { .arena = a };
    while (*s) {
        size_t i = *s == '&' ? 0 : COUNT(entities);
        while (i < COUNT(entities) && !text_starts(s, entities[i].entity))
            i++;
        char *end = NULL;
        unsigned long code = text_starts(s, "&#") ? strtoul(s + 2 + (s[2] == 'x'), &end, s[2] == 'x' ? 16 : 10) : 0;
        if (i < COUNT(entities)) {
            buf_puts(&out, entities[i].text);
            s += strlen(entities[i].entity);
        } else if (code && *end == ';') {
            buf_put_utf8(&out, code > 0x10ffff ? 0xfffd : (unsigned)code);
            s = end + 1;
        } else {
            buf_putc(&out, *s++);
        }
    }
    return buf_text(&out);
}

/* What stands between the next '<' and its '>'. A comment comes back empty. */
static bool
read_tag(struct blob_cursor *cursor, struct buf *tag)
{
    int c, quote = 0, before = 0;
    while ((c = blob_getc(cursor)) >= 0 && c != '<')
        continue;
    while ((c = blob_getc(cursor)) >= 0 && (quote || c != '>')) {
        if (c == quote || (!quote && before == '=' && (c == '"' || c == '\'')))
            quote = quote ? 0 : c;
        before = c == ' ' ? before : c;
        if (tag->len < MAX_TAG)
            buf_putc(tag, (char)c);
        if (tag->len == 3 && text_eq(tag->data, "!--")) {
            for (int dashes = 0; (c = blob_getc(cursor)) >= 0 && (c != '>' || dashes < 2);)
                dashes = c == '-' ? dashes + (dashes < 2) : 0;
            buf_clear(tag);
            break;
        }
    }
    return c >= 0;
}

const struct json *
html_next_tag(struct arena *a, struct blob_cursor *cursor, const char **name)
{
    struct buf tag = { .arena = a };
    struct json *attributes = json_object(a);
    *name = NULL;
    if (!read_tag(cursor, &tag))
        return NULL;
    const char *s = buf_text(&tag);
    *name = text_lower(a, text_slice(a, s, strcspn(s, TEXT_SPACE)));
    for (s += strlen(*name); *(s += strspn(s, "/" TEXT_SPACE));) {
        const char *key = text_lower(a, text_slice(a, s, 1 + strcspn(s + 1, "=" TEXT_SPACE))), *value = "";
        s += strlen(key);
        s += strspn(s, TEXT_SPACE);
        if (*s == '=') {
            s += 1 + strspn(s + 1, TEXT_SPACE);
            bool quoted = *s == '"' || *s == '\'';
            value = text_slice(a, s + quoted, strcspn(s + quoted, !quoted ? TEXT_SPACE : *s == '"' ? "\"" : "'"));
            s += quoted + strlen(value);
            s += quoted && *s;
        }
        json_put_text(a, attributes, key, unescape(a, value));
    }
    return attributes;
}
