/* Why a call failed, as a clause for a person. */
#ifndef PKGWICKET_LIB_BASE_ERROR_H
#define PKGWICKET_LIB_BASE_ERROR_H

#include "lib/base/arena.h"

struct error {
    char text[512];
    bool transient; /* the same call may succeed later, though nobody has changed anything */
};

/* Always false, so that a failing function can return it. An argument may be the error's earlier text. */
#define FAIL(error, ...) (error_set((error), __VA_ARGS__), false)
PRINTF_LIKE(2, 3) void error_set(struct error *error, const char *format, ...);

/* The same, for a failure that is transient if CONDITION holds. CONDITION is read first, so it may be ERROR's own. */
#define FAIL_TRANSIENT_IF(condition, error, ...) (error_set_transient((error), (condition), __VA_ARGS__), false)
PRINTF_LIKE(3, 4) void error_set_transient(struct error *error, bool transient, const char *format, ...);

/* Fills ERROR with "cannot ...: " and errno's text, and is false. errno stays as it is. */
#define FAIL_ERRNO(error, ...) (error_from_errno((error), __VA_ARGS__), false)
PRINTF_LIKE(2, 3) void error_from_errno(struct error *error, const char *format, ...);

#endif
