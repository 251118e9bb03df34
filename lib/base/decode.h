/* Reads the encodings that files come in: Unicode's, and Base64. */
#ifndef PKGWICKET_LIB_BASE_DECODE_H
#define PKGWICKET_LIB_BASE_DECODE_H

#include "lib/base/buf.h"

/* A text file's bytes as UTF-8 with LF line ends, whatever its BOM. NULL if it holds a NUL character. */
const char *text_decode(struct arena *a, const char *bytes, size_t len);
/* Stops at the first character that is not Base64's. */
struct buf text_base64_decode(struct arena *a, const char *s);

#endif
