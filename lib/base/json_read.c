#include "lib/base/json_read.h"

#include <stdint.h>

static int
peek(struct json_reader *r)
{
    while (!r->failed && r->at == r->end)
        if (!r->refill || !r->refill(r))
            return -1;
    return r->failed ? -1 : (unsigned char)*r->at;
}

static int
take(struct json_reader *r)
{
    int c = peek(r);
    r->at += c >= 0;
    return c;
}

static int
peek_token(struct json_reader *r)
{
    int c;
    while ((c = peek(r)) == ' ' || c == '\n' || c == '\r' || c == '\t')
        r->at++;
    return c;
}

static bool
expect(struct json_reader *r, int c)
{
    if (peek_token(r) != c)
        r->failed = true;
    return take(r) == c;
}

static unsigned
read_hex4(struct json_reader *r)
{
    unsigned code = 0;
    for (int i = 0; i < 4; i++) {
        int c = take(r);
        const char *digit = c >= '0' ? strchr(TEXT_HEX, c | 0x20) : NULL;
        r->failed |= !digit;
        code = code << 4 | (digit ? (unsigned)(digit - TEXT_HEX) : 0);
    }
    return code;
}

static unsigned
read_escape(struct json_reader *r)
{
    static const char names[] = "\"\\/bfnrt", values[] = "\"\\/\b\f\n\r\t";
    int c = take(r);
    if (c == 'u')
        return read_hex4(r);
    const char *name = c > 0 ? strchr(names, c) : NULL;
    r->failed |= !name;
    return name ? (unsigned)values[name - names] : 0;
}

/* Stores the string in OUT, as far as it has fewer than LIMIT bytes. */
static void
read_string(struct json_reader *r, struct buf *out, size_t limit)
{
    unsigned high = 0; /* half a surrogate pair */
    for (expect(r, '"'); peek(r) >= 0;) {
        bool keep = out && out->len < limit;
        const char *p = r->at;
        while (p < r->end && *p != '"' && *p != '\\' && (unsigned char)*p >= 0x20)
            p++;
        if (keep && high && (p > r->at || *p != '\\'))
            buf_put_utf8(out, high);
        if (p > r->at) {
            if (keep)
                buf_add(out, r->at, (size_t)(p - r->at));
            r->at = p;
            high = 0;
            continue;
        }
        int c = take(r);
        if (c == '"')
            return;
        r->failed |= c != '\\';
        unsigned code = read_escape(r);
        if (high && code >> 10 == 0x37)
            code = 0x10000 + ((high & 0x3ff) << 10 | (code & 0x3ff));
        else if (keep && high)
            buf_put_utf8(out, high);
        high = code >> 10 == 0x36 ? code : 0;
        if (keep && !high)
            buf_put_utf8(out, code ? code : 0xfffd);
    }
    r->failed = true;
}

static bool
is_number(const char *s)
{
    s += *s == '-';
    size_t digits = strspn(s, TEXT_DIGITS);
    if (!digits || (*s == '0' && digits > 1))
        return false;
    s += digits;
    if (*s == '.' && (digits = strspn(s + 1, TEXT_DIGITS)))
        s += 1 + digits;
    if (*s == 'e' || *s == 'E')
        return text_only(s + 1 + (s[1] == '+' || s[1] == '-'), TEXT_DIGITS);
    return !*s;
}

static enum json_type
read_word(struct json_reader *r, char word[static 400])
{
    size_t len = 0;
    for (int c; len < 399 && (c = peek(r)) > 0 && strchr(TEXT_DIGITS "+-.E" TEXT_LOWER, c); r->at++)
        word[len++] = (char)c;
    word[len] = '\0';
    if (text_eq(word, "null"))
        return JSON_NULL;
    if (text_among(word, "true false"))
        return *word == 't' ? JSON_TRUE : JSON_FALSE;
    r->failed |= !is_number(word);
    return JSON_NUMBER;
}

bool
json_read_enter(struct json_reader *r, char bracket)
{
    if (peek_token(r) != bracket) {
        json_read_skip(r);
        return false;
    }
    r->at++;
    r->first = true;
    r->failed |= ++r->depth > JSON_MAX_DEPTH;
    return !r->failed;
}

static bool
advance(struct json_reader *r, char closing)
{
    bool first = r->first;
    r->first = false;
    if (peek_token(r) == closing) {
        r->at++;
        r->depth--;
        return false;
    }
    return first ? !r->failed : expect(r, ',');
}

bool
json_read_member(struct json_reader *r, struct buf *key)
{
    if (!advance(r, '}'))
        return false;
    if (key)
        buf_clear(key);
    read_string(r, key, JSON_MAX_KEY);
    return expect(r, ':');
}

bool
json_read_item(struct json_reader *r)
{
    return advance(r, ']');
}

void
json_read_skip(struct json_reader *r)
{
    char word[400];
    int c = peek_token(r);
    if (c == '"')
        read_string(r, NULL, 0);
    else if (c != '{' && c != '[')
        read_word(r, word);
    else if (json_read_enter(r, (char)c))
        while (c == '{' ? json_read_member(r, NULL) : json_read_item(r))
            json_read_skip(r);
}

static void
read_into(struct json_reader *r, struct arena *a, struct json *value)
{
    char word[400];
    struct buf text = { .arena = a };
    int c = peek_token(r);
    if (c == '"') {
        read_string(r, &text, r->budget ? r->budget : SIZE_MAX);
        value->type = JSON_STRING;
        value->text = buf_text(&text);
    } else if (c != '{' && c != '[') {
        value->type = read_word(r, word);
        value->text = text_copy(a, word);
    } else if (json_read_enter(r, (char)c)) {
        value->type = c == '{' ? JSON_OBJECT : JSON_ARRAY;
        while (c == '{' ? json_read_member(r, &text) : json_read_item(r)) {
            json_put(a, value, text_copy(a, text.data), NULL);
            read_into(r, a, value->last);
        }
    }
    r->failed |= r->budget && a->size > r->budget;
}

struct json *
json_read_value(struct json_reader *r, struct arena *a)
{
    struct json *value = NEW(a, struct json);
    read_into(r, a, value);
    return r->failed ? NULL : value;
}

bool
json_read_done(struct json_reader *r)
{
    return peek_token(r) < 0 && !r->failed && r->depth == 0;
}

struct json *
json_parse(struct arena *a, const char *text)
{
    if (!text)
        return NULL;
    struct json_reader r = { .at = text_or(text_after(text, "\xef\xbb\xbf"), text), .end = text + strlen(text) };
    struct json *value = json_read_value(&r, a);
    return json_read_done(&r) ? value : NULL;
}
