/* Text that others wrote, on its way to or from a terminal. */
#ifndef PKGWICKET_LIB_BASE_TERMINAL_H
#define PKGWICKET_LIB_BASE_TERMINAL_H

#include "lib/base/arena.h"

/* S with control characters and broken UTF-8 written as \xNN: safe for a terminal. */
const char *text_printable(struct arena *a, const char *s);
/* S without a terminal's escape sequences for colour and movement. */
const char *text_without_colours(struct arena *a, const char *s);

#endif
