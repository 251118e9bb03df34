#include "lib/base/text.h"

#include <stdio.h>
#include <stdlib.h>

void
error_set(struct error *error, const char *format, ...)
{
    char text[sizeof(error->text)]; /* an argument may be the earlier text */
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    memcpy(error->text, text, strlen(text) + 1);
}

void
buf_add(struct buf *b, const void *bytes, size_t len)
{
    if (!b->data || b->cap - b->len <= len) {
        b->cap = b->len * 2 + len + 32;
        char *larger = arena_alloc(b->arena, b->cap, 1);
        if (b->data)
            memcpy(larger, b->data, b->len);
        b->data = larger;
    }
    if (len)
        memcpy(b->data + b->len, bytes, len);
    b->len += len;
    b->data[b->len] = '\0';
}

void
buf_puts(struct buf *b, const char *s)
{
    buf_add(b, s, strlen(s));
}

void
buf_putc(struct buf *b, char c)
{
    buf_add(b, &c, 1);
}

void
buf_put_utf8(struct buf *b, unsigned code)
{
    static const unsigned char lead[] = { 0, 0xc0, 0xe0, 0xf0 };
    if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        code = 0xfffd;
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buf_putc(b, (char)(lead[more] | code >> (6 * more)));
    while (more-- > 0)
        buf_putc(b, (char)(0x80 | (code >> (6 * more) & 0x3f)));
}

void
buf_printf(struct buf *b, const char *format, ...)
{
    SCRATCH(scratch);
    va_list args;
    va_start(args, format);
    buf_puts(b, text_vformat(&scratch, format, args));
    va_end(args);
}

void
buf_clear(struct buf *b)
{
    b->len = 0;
    buf_add(b, "", 0);
}

const char *
buf_text(const struct buf *b)
{
    return b->data ? b->data : "";
}

char *
text_slice(struct arena *a, const char *s, size_t len)
{
    return memcpy(arena_alloc(a, len + 1, 1), s, len);
}

char *
text_copy(struct arena *a, const char *s)
{
    return s ? text_slice(a, s, strlen(s)) : NULL;
}

char *
text_vformat(struct arena *a, const char *format, va_list args)
{
    char small[256];
    va_list again;
    va_copy(again, args);
    int len = vsnprintf(small, sizeof(small), format, again);
    va_end(again);
    if (len < 0)
        arena_exhausted();
    if ((size_t)len < sizeof(small))
        return memcpy(arena_alloc(a, (size_t)len + 1, 1), small, (size_t)len);
    char *s = arena_alloc(a, (size_t)len + 1, 1);
    (void)vsnprintf(s, (size_t)len + 1, format, args);
    return s;
}

char *
text_format(struct arena *a, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *s = text_vformat(a, format, args);
    va_end(args);
    return s;
}

char *
text_lower(struct arena *a, const char *s)
{
    char *lower = text_slice(a, s, strlen(s));
    for (char *p = lower; *p; p++)
        if (*p >= 'A' && *p <= 'Z')
            *p += 'a' - 'A';
    return lower;
}

char *
text_trim(struct arena *a, const char *s)
{
    s += strspn(s, TEXT_SPACE);
    size_t len = strlen(s);
    while (len && strchr(TEXT_SPACE, s[len - 1]))
        len--;
    return text_slice(a, s, len);
}

const char *
text_replace(struct arena *a, const char *s, const char *from, const char *to)
{
    struct buf out = { .arena = a };
    for (const char *hit; *from && (hit = strstr(s, from)); s = hit + strlen(from)) {
        buf_add(&out, s, (size_t)(hit - s));
        buf_puts(&out, to);
    }
    buf_puts(&out, s);
    return buf_text(&out);
}

size_t
text_utf8_length(const char *s)
{
    static const unsigned least[] = { 0, 0, 0x80, 0x800, 0x10000 };
    const unsigned char *p = (const unsigned char *)s;
    if (*p < 0x80)
        return 1;
    if (*p < 0xc2 || *p > 0xf4)
        return 0;
    size_t len = 2U + (*p >= 0xe0) + (*p >= 0xf0);
    unsigned code = *p & (0xffU >> (len + 1));
    for (size_t i = 1; i < len; i++) {
        if ((p[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (p[i] & 0x3fU);
    }
    return code >= least[len] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? len : 0;
}

/* C0 and C1 controls, and the characters that reorder a line on screen. */
static bool
is_control(const unsigned char *p)
{
    return *p < 0x20 || *p == 0x7f || (*p == 0xc2 && p[1] < 0xa0) ||
           (*p == 0xe2 &&
            ((p[1] == 0x80 && p[2] >= 0xa8 && p[2] <= 0xae) || (p[1] == 0x81 && p[2] >= 0xa6 && p[2] <= 0xa9)));
}

const char *
text_printable(struct arena *a, const char *s)
{
    struct buf out = { .arena = a };
    while (*s) {
        size_t len = text_utf8_length(s);
        if (len && !is_control((const unsigned char *)s)) {
            buf_add(&out, s, len);
            s += len;
        } else {
            unsigned char c = (unsigned char)*s++;
            buf_add(&out, (char[]){ '\\', 'x', TEXT_HEX[c >> 4], TEXT_HEX[c & 15] }, 4);
        }
    }
    return buf_text(&out);
}

const char *
text_without_colours(struct arena *a, const char *s)
{
    struct buf out = { .arena = a };
    while (*s) {
        if (text_starts(s, "\033[") && *(s += 2 + strspn(s + 2, TEXT_DIGITS ";?")))
            s++;
        else if (*s)
            buf_putc(&out, *s++);
    }
    return buf_text(&out);
}

const char *
text_shell_quote(struct arena *a, const char *s)
{
    return text_only(s, TEXT_ALNUM "@%+=:,./_-") ? s : text_format(a, "'%s'", text_replace(a, s, "'", "'\\''"));
}

static unsigned
code_unit(const unsigned char *p, size_t width, bool big_endian)
{
    unsigned unit = 0;
    for (size_t i = 0; i < width; i++)
        unit = unit << 8 | p[big_endian ? i : width - 1 - i];
    return unit;
}

static void
decode_units(struct buf *out, const unsigned char *p, size_t len, size_t width, bool big_endian)
{
    for (size_t i = 0; i + width <= len; i += width) {
        unsigned code = code_unit(p + i, width, big_endian);
        unsigned low = width == 2 && i + 4 <= len ? code_unit(p + i + 2, 2, big_endian) : 0;
        if (code >> 10 == 0x36 && low >> 10 == 0x37) {
            code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
            i += 2;
        }
        buf_put_utf8(out, code);
    }
}

const char *
text_decode(struct arena *a, const char *bytes, size_t len)
{
    static const struct {
        const char *mark;
        size_t len;
        bool big_endian;
    } wide[] = {
        { "\xff\xfe\0\0", 4, false }, { "\0\0\xfe\xff", 4, true }, { "\xff\xfe", 2, false }, { "\xfe\xff", 2, true }
    };
    struct buf utf8 = { .arena = a };
    for (size_t i = 0; i < COUNT(wide) && !utf8.data; i++)
        if (len >= wide[i].len && memcmp(bytes, wide[i].mark, wide[i].len) == 0)
            decode_units(&utf8, (const unsigned char *)bytes, len, wide[i].len, wide[i].big_endian);
    if (!utf8.data)
        buf_add(&utf8, bytes, len);
    if (strlen(utf8.data) != utf8.len)
        return NULL;

    char *to = utf8.data;
    for (const char *from = text_or(text_after(utf8.data, "\xef\xbb\xbf"), utf8.data); *from; from++)
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    *to = '\0';
    return utf8.data;
}

struct buf
text_base64_decode(struct arena *a, const char *s)
{
    static const char alphabet[] = TEXT_UPPER TEXT_LOWER TEXT_DIGITS "+/";
    struct buf out = { .arena = a };
    buf_clear(&out);
    for (unsigned bits = 0, count = 0; *s && strchr(alphabet, *s); s++) {
        bits = (bits << 6 | (unsigned)(strchr(alphabet, *s) - alphabet)) & 0xffff;
        if ((count += 6) >= 8)
            buf_putc(&out, (char)(bits >> (count -= 8)));
    }
    return out;
}

bool
text_eq(const char *s, const char *t)
{
    return s && t && strcmp(s, t) == 0;
}

const char *
text_after(const char *s, const char *prefix)
{
    return s && prefix && strncmp(s, prefix, strlen(prefix)) == 0 ? s + strlen(prefix) : NULL;
}

bool
text_starts(const char *s, const char *prefix)
{
    return text_after(s, prefix) != NULL;
}

bool
text_ends(const char *s, const char *suffix)
{
    return s && strlen(s) >= strlen(suffix) && text_eq(s + strlen(s) - strlen(suffix), suffix);
}

bool
text_only(const char *s, const char *set)
{
    return s && *s && s[strspn(s, set)] == '\0';
}

bool
text_among(const char *word, const char *words)
{
    while (word && words && *words) {
        size_t len = strcspn(words, " ");
        bool prefix = len && words[len - 1] == '*';
        if (len && strncmp(word, words, len - prefix) == 0 && (prefix || word[len] == '\0'))
            return true;
        words += len + (words[len] == ' ');
    }
    return false;
}

const char *
text_or(const char *s, const char *fallback)
{
    return s ? s : fallback;
}

const char *
text_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *
text_dirname(struct arena *a, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? text_slice(a, path, slash == path ? 1 : (size_t)(slash - path)) : ".";
}

const char *
text_path(struct arena *a, const char *folder, const char *path)
{
    if (*path == '/' || text_eq(folder, "."))
        return path;
    return text_format(a, "%s%s%s", folder, text_ends(folder, "/") ? "" : "/", path);
}

bool
text_number(const char *s, long long *number)
{
    if (!text_only(s, TEXT_DIGITS) || strlen(s) > 18)
        return false;
    *number = strtoll(s, NULL, 10);
    return true;
}

strv
text_split(struct arena *a, const char *s, const char *separators)
{
    strv parts = { 0 };
    while (s && *(s += strspn(s, separators))) {
        size_t len = strcspn(s, separators);
        PUSH(a, parts, text_slice(a, s, len));
        s += len;
    }
    return parts;
}

strv
text_lines(struct arena *a, const char *s)
{
    strv lines = { 0 };
    while (s && *s) {
        size_t len = strcspn(s, "\n");
        PUSH(a, lines, text_slice(a, s, len));
        s += len + (s[len] == '\n');
    }
    return lines;
}
