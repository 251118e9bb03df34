#include "lib/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Less than an error holds, so that a long path does not push the reason out. */
enum { ACTION_SIZE = 400 };

PRINTF_LIKE(3, 0)
static void
fill(struct error *error, bool transient, const char *format, va_list args)
{
    char text[sizeof(error->text)]; /* an argument may be the earlier text */
    (void)vsnprintf(text, sizeof(text), format, args);
    memcpy(error->text, text, strlen(text) + 1);
    error->transient = transient;
}

void
error_set(struct error *error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fill(error, false, format, args);
    va_end(args);
}

void
error_set_transient(struct error *error, bool transient, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fill(error, transient, format, args);
    va_end(args);
}

/* A shortage that other processes cause, or a connection that broke. A full disk stays full. */
static bool
passes_by_itself(int number)
{
    static const int passing[] = { EAGAIN, EBUSY, ECONNRESET, EINTR, ENFILE, ENOBUFS, ENOMEM, EPIPE, ETIMEDOUT };
    for (size_t i = 0; i < COUNT(passing); i++)
        if (number == passing[i])
            return true;
    return false;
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

    error_set_transient(error, passes_by_itself(saved), "cannot %s: %s", action, strerror(saved));
    errno = saved;
}
