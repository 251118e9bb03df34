/* Bytes that grow in an arena. */
#ifndef PKGWICKET_LIB_BASE_BUF_H
#define PKGWICKET_LIB_BASE_BUF_H

#include "lib/base/arena.h"

/* Start one as { .arena = a }. Its bytes are always followed by a NUL. */
struct buf {
    struct arena *arena;
    char *data;
    size_t len, cap;
};

void buf_add(struct buf *b, const void *bytes, size_t len);
void buf_puts(struct buf *b, const char *s);
void buf_putc(struct buf *b, char c);
/* Appends two hexadecimal digits, in lower case. */
void buf_put_hex(struct buf *b, unsigned char byte);
PRINTF_LIKE(2, 3) void buf_printf(struct buf *b, const char *format, ...);
/* Afterwards DATA is an empty string, and not NULL. */
void buf_clear(struct buf *b);
/* Never NULL. */
const char *buf_text(const struct buf *b);

#endif
