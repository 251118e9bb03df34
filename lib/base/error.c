#include "lib/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Less than an error holds, so that a long path does not push the reason out. */
enum { ACTION_SIZE = 400 };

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
error_from_errno(struct error *error, const char *format, ...)
{
    int saved = errno;

    char action[ACTION_SIZE];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(action, sizeof(action), format, args);
    va_end(args);

    error_set(error, "cannot %s: %s", action, strerror(saved));
    errno = saved;
}
