/* Why a call failed, as a clause for a person. */
#ifndef PKGWICKET_LIB_BASE_ERROR_H
#define PKGWICKET_LIB_BASE_ERROR_H

#include "lib/base/arena.h"

struct error {
    char text[512];
};

/* Always false, so that a failing function can return it. An argument may be the error's earlier text. */
#define FAIL(error, ...) (error_set((error), __VA_ARGS__), false)
PRINTF_LIKE(2, 3) void error_set(struct error *error, const char *format, ...);

/* Fills ERROR with "cannot ...: " and errno's text, and is false. errno stays as it is. */
#define FAIL_ERRNO(error, ...) (error_from_errno((error), __VA_ARGS__), false)
PRINTF_LIKE(2, 3) void error_from_errno(struct error *error, const char *format, ...);

#endif
