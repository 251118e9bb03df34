/* Vectors of strings. They hold the pointers that they are given, and copy no string. */
#ifndef PKGWICKET_LIB_BASE_STRV_H
#define PKGWICKET_LIB_BASE_STRV_H

#include "lib/base/arena.h"

typedef VEC(const char *) strv;

#define STRV(a, ...) strv_of((a), (const char *const[]){ __VA_ARGS__, NULL })
/* The ITEMS before the first NULL. ITEMS may be NULL; even then the result is a valid argv. */
strv strv_of(struct arena *a, const char *const *items);
/* A copy from the index FIRST on. */
strv strv_from(struct arena *a, strv items, size_t first);
void strv_extend(struct arena *a, strv *items, strv more);
void strv_add_once(struct arena *a, strv *items, const char *s);
bool strv_has(strv items, const char *s);
/* By bytes, whatever the locale. */
void strv_sort(strv items);
const char *strv_join(struct arena *a, strv items, const char *separator);

#endif
