/* Strings, growing buffers and string vectors. Every result lives in the arena that was passed in. */
#ifndef PKGWICKET_LIB_BASE_TEXT_H
#define PKGWICKET_LIB_BASE_TEXT_H

#include "lib/base/arena.h"

#include <stdarg.h>
#include <string.h>

#define TEXT_DIGITS "0123456789"
#define TEXT_LOWER "abcdefghijklmnopqrstuvwxyz"
#define TEXT_UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define TEXT_ALNUM TEXT_LOWER TEXT_UPPER TEXT_DIGITS
#define TEXT_HEX TEXT_DIGITS "abcdef"
#define TEXT_SPACE " \t\r\n\f\v"

typedef VEC(const char *) strv;

/* Start one as { .arena = a }. Its bytes are always followed by a NUL. */
struct buf {
    struct arena *arena;
    char *data;
    size_t len, cap;
};

/* Why a call failed, as a clause for a person. */
struct error {
    char text[512];
};

/* Always false, so that a failing function can return it. */
#define FAIL(error, ...) (error_set((error), __VA_ARGS__), false)
PRINTF_LIKE(2, 3) void error_set(struct error *error, const char *format, ...);

void buf_add(struct buf *b, const void *bytes, size_t len);
void buf_puts(struct buf *b, const char *s);
void buf_putc(struct buf *b, char c);
void buf_put_utf8(struct buf *b, unsigned code);
PRINTF_LIKE(2, 3) void buf_printf(struct buf *b, const char *format, ...);
void buf_clear(struct buf *b);
const char *buf_text(const struct buf *b);

char *text_copy(struct arena *a, const char *s);
char *text_slice(struct arena *a, const char *s, size_t len);
PRINTF_LIKE(2, 3) char *text_format(struct arena *a, const char *format, ...);
PRINTF_LIKE(2, 0) char *text_vformat(struct arena *a, const char *format, va_list args);
char *text_lower(struct arena *a, const char *s);
char *text_trim(struct arena *a, const char *s);
const char *text_replace(struct arena *a, const char *s, const char *from, const char *to);
/* S with control characters and broken UTF-8 written as \xNN: safe for a terminal. */
const char *text_printable(struct arena *a, const char *s);
/* S without a terminal's escape sequences for colour and movement. */
const char *text_without_colours(struct arena *a, const char *s);
/* S as one word of a POSIX shell. */
const char *text_shell_quote(struct arena *a, const char *s);
/* A text file's bytes as UTF-8 with LF line ends, whatever its BOM. NULL if it holds a NUL character. */
const char *text_decode(struct arena *a, const char *bytes, size_t len);

/* Stops at the first character that is not Base64's. */
struct buf text_base64_decode(struct arena *a, const char *s);

/* These take NULL, which equals and matches nothing. */
bool text_eq(const char *s, const char *t);
bool text_starts(const char *s, const char *prefix);
bool text_ends(const char *s, const char *suffix);
/* Not empty, and made of the characters in SET alone. */
bool text_only(const char *s, const char *set);
/* Is WORD one of the space-separated WORDS? A listed word that ends in '*' is a prefix. */
bool text_among(const char *word, const char *words);

/* What follows PREFIX in S, or NULL. */
const char *text_after(const char *s, const char *prefix);
const char *text_or(const char *s, const char *fallback);
const char *text_basename(const char *path);
const char *text_dirname(struct arena *a, const char *path);
/* PATH as seen from FOLDER. */
const char *text_path(struct arena *a, const char *folder, const char *path);
/* The length of the valid UTF-8 character at S, or 0. */
size_t text_utf8_length(const char *s);
/* A whole decimal number of at most 18 digits. */
MUST_USE bool text_number(const char *s, long long *number);

/* The non-empty parts of S between any of the SEPARATORS. */
strv text_split(struct arena *a, const char *s, const char *separators);
/* The lines of S, empty ones too. */
strv text_lines(struct arena *a, const char *s);

#define STRV(a, ...) strv_of((a), (const char *const[]){ __VA_ARGS__, NULL })
strv strv_of(struct arena *a, const char *const *items);
strv strv_from(struct arena *a, strv items, size_t first);
void strv_extend(struct arena *a, strv *items, strv more);
void strv_add_once(struct arena *a, strv *items, const char *s);
bool strv_has(strv items, const char *s);
void strv_sort(strv items);
const char *strv_join(struct arena *a, strv items, const char *separator);

/* An environment is a vector of NAME=VALUE. A NULL value removes the name. */
const char *env_get(strv env, const char *name);
void env_set(struct arena *a, strv *env, const char *name, const char *value);
const char *env_name(struct arena *a, const char *assignment);

#endif
