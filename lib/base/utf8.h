/* Single characters: UTF-8, and the surrogate pairs of UTF-16. */
#ifndef PKGWICKET_LIB_BASE_UTF8_H
#define PKGWICKET_LIB_BASE_UTF8_H

#include "lib/base/buf.h"

enum { UTF8_REPLACEMENT = 0xfffd };

#define UTF8_BOM "\xef\xbb\xbf"

/* The length of the valid UTF-8 character at S, or 0. Its code point goes to *CODE. */
size_t utf8_read(const char *s, unsigned *code);
/* The length alone. */
size_t text_utf8_length(const char *s);
/* What is no character, such as half a surrogate pair, is written as U+FFFD. */
void buf_put_utf8(struct buf *b, unsigned code);
/* C0, DEL and C1. */
bool utf8_is_control(unsigned code);

bool utf16_is_high_surrogate(unsigned unit);
bool utf16_is_low_surrogate(unsigned unit);
unsigned utf16_join_surrogates(unsigned high, unsigned low);

#endif
