#include "lib/base/utf8.h"

enum {
    FIRST_NON_ASCII = 0x80,
    FIRST_HIGH_SURROGATE = 0xd800,
    FIRST_LOW_SURROGATE = 0xdc00,
    LAST_LOW_SURROGATE = 0xdfff,
    FIRST_SUPPLEMENTARY = 0x10000,
    LAST_CODE_POINT = 0x10ffff,
    SURROGATE_BITS = 10,
};

/* Each byte after the first is 10xxxxxx. */
enum { TAIL_MARK = 0x80, TAIL_MARK_MASK = 0xc0, TAIL_VALUE_MASK = 0x3f, TAIL_BITS = 6 };

enum { MAX_LENGTH = 4 };

/* By a character's length in bytes. */
static const struct {
    unsigned mark, mark_mask; /* of the first byte */
    unsigned least;           /* a smaller code point has a shorter form, which alone is valid */
} forms[MAX_LENGTH + 1] = {
    [1] = { 0x00, 0x80, 0 },
    [2] = { 0xc0, 0xe0, FIRST_NON_ASCII },
    [3] = { 0xe0, 0xf0, 0x800 },
    [4] = { 0xf0, 0xf8, FIRST_SUPPLEMENTARY },
};

bool
utf16_is_high_surrogate(unsigned unit)
{
    return unit >= FIRST_HIGH_SURROGATE && unit < FIRST_LOW_SURROGATE;
}

bool
utf16_is_low_surrogate(unsigned unit)
{
    return unit >= FIRST_LOW_SURROGATE && unit <= LAST_LOW_SURROGATE;
}

unsigned
utf16_join_surrogates(unsigned high, unsigned low)
{
    return FIRST_SUPPLEMENTARY + ((high - FIRST_HIGH_SURROGATE) << SURROGATE_BITS) + (low - FIRST_LOW_SURROGATE);
}

static bool
is_character(unsigned code)
{
    if (utf16_is_high_surrogate(code) || utf16_is_low_surrogate(code))
        return false;
    return code <= LAST_CODE_POINT;
}

/* 0 for a byte that starts no character. */
static size_t
length_by_first_byte(unsigned char byte)
{
    for (size_t len = 1; len <= MAX_LENGTH; len++)
        if ((byte & forms[len].mark_mask) == forms[len].mark)
            return len;
    return 0;
}

size_t
utf8_read(const char *s, unsigned *code)
{
    const unsigned char *bytes = (const unsigned char *)s;
    *code = bytes[0];
    if (*code < FIRST_NON_ASCII)
        return 1;

    size_t len = length_by_first_byte(bytes[0]);
    if (len == 0)
        return 0;

    *code &= ~forms[len].mark_mask;
    for (size_t i = 1; i < len; i++) {
        if ((bytes[i] & TAIL_MARK_MASK) != TAIL_MARK)
            return 0;
        *code = *code << TAIL_BITS | (bytes[i] & TAIL_VALUE_MASK);
    }

    if (*code < forms[len].least || !is_character(*code))
        return 0;
    return len;
}

size_t
text_utf8_length(const char *s)
{
    unsigned code;
    return utf8_read(s, &code);
}

void
buf_put_utf8(struct buf *b, unsigned code)
{
    if (!is_character(code))
        code = UTF8_REPLACEMENT;

    size_t len = 1;
    while (len < MAX_LENGTH && code >= forms[len + 1].least)
        len++;

    char bytes[MAX_LENGTH];
    for (size_t i = len - 1; i > 0; i--) {
        bytes[i] = (char)(TAIL_MARK | (code & TAIL_VALUE_MASK));
        code >>= TAIL_BITS;
    }
    bytes[0] = (char)(forms[len].mark | code);
    buf_add(b, bytes, len);
}

bool
utf8_is_control(unsigned code)
{
    enum { DELETE = 0x7f, LAST_C1 = 0x9f };

    if (code < ' ')
        return true;
    return code >= DELETE && code <= LAST_C1;
}
