/* Messages on standard error. Each is one write, so that those of two processes do not mix. */
#ifndef PKGWICKET_LIB_OS_SAY_H
#define PKGWICKET_LIB_OS_SAY_H

#include "lib/base/arena.h"

/* One line, after "pkgwicket: ", with control characters and secrets made harmless. */
PRINTF_LIKE(1, 2) void say(const char *format, ...);
/* TEXT and a newline, as it is. */
void say_text(const char *text);

#endif
