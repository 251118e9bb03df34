#include "lib/base/decode.h"

#include "lib/base/text.h"

#include <limits.h>

enum { UTF16_WIDTH = 2, UTF32_WIDTH = 4, BASE64_DIGIT_BITS = 6 };

struct wide_encoding {
    const char *bom; /* one unit */
    size_t width;    /* of a unit, in bytes */
    bool big_endian;
};

/* NULL for UTF-8. */
static const struct wide_encoding *
wide_encoding_of(const char *bytes, size_t len)
{
    /* The first BOM starts with the third, so UTF-32 is tried first. */
    static const struct wide_encoding encodings[] = {
        { "\xff\xfe\0\0", UTF32_WIDTH, false },
        { "\0\0\xfe\xff", UTF32_WIDTH, true },
        { "\xff\xfe", UTF16_WIDTH, false },
        { "\xfe\xff", UTF16_WIDTH, true },
    };

    for (size_t i = 0; i < COUNT(encodings); i++)
        if (len >= encodings[i].width && memcmp(bytes, encodings[i].bom, encodings[i].width) == 0)
            return &encodings[i];
    return NULL;
}

static unsigned
unit_at(const struct wide_encoding *encoding, const char *bytes, size_t index)
{
    const unsigned char *start = (const unsigned char *)bytes + index * encoding->width;
    unsigned unit = 0;
    for (size_t i = 0; i < encoding->width; i++) {
        size_t place = encoding->big_endian ? i : encoding->width - 1 - i;
        unit = unit << CHAR_BIT | start[place];
    }
    return unit;
}

/* Not iconv(3), which loads modules that a bundle does not bring. */
static void
put_wide(struct buf *out, const struct wide_encoding *encoding, const char *bytes, size_t len)
{
    size_t units = len / encoding->width;
    for (size_t i = 0; i < units; i++) {
        unsigned code = unit_at(encoding, bytes, i);

        unsigned next = 0;
        if (encoding->width == UTF16_WIDTH && i + 1 < units)
            next = unit_at(encoding, bytes, i + 1);
        if (utf16_is_high_surrogate(code) && utf16_is_low_surrogate(next)) {
            code = utf16_join_surrogates(code, next);
            i++;
        }

        buf_put_utf8(out, code);
    }
}

/* In place: drops the BOM, and turns CR LF and a lone CR into LF. */
static void
normalise(char *text)
{
    char *to = text;
    for (const char *from = text_or(text_after(text, UTF8_BOM), text); *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
}

const char *
text_decode(struct arena *a, const char *bytes, size_t len)
{
    struct buf utf8 = { .arena = a };
    const struct wide_encoding *wide = wide_encoding_of(bytes, len);
    if (wide)
        put_wide(&utf8, wide, bytes, len);
    else
        buf_add(&utf8, bytes, len);

    if (!utf8.data || strlen(utf8.data) != utf8.len)
        return NULL;
    normalise(utf8.data);
    return utf8.data;
}

struct buf
text_base64_decode(struct arena *a, const char *s)
{
    static const char alphabet[] = TEXT_UPPER TEXT_LOWER TEXT_DIGITS "+/";

    struct buf out = { .arena = a };
    buf_clear(&out);

    unsigned bits = 0;
    unsigned pending = 0; /* how many of the lowest BITS are not written yet */
    size_t len = strspn(s, alphabet);
    for (size_t i = 0; i < len; i++) {
        unsigned digit = (unsigned)(strchr(alphabet, s[i]) - alphabet);
        bits = bits << BASE64_DIGIT_BITS | digit;
        pending += BASE64_DIGIT_BITS;
        if (pending >= CHAR_BIT) {
            pending -= CHAR_BIT;
            buf_putc(&out, (char)(bits >> pending));
        }
    }
    return out;
}
