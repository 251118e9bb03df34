/* What may stand before a command without changing what it is: variables, env, timeout, nice and their like. */
#ifndef PKGWICKET_LIB_COMMAND_PREFIX_H
#define PKGWICKET_LIB_COMMAND_PREFIX_H

#include "lib/base/text.h"

#include <time.h>

struct prefixed {
    strv words;
    strv env;
    time_t timeout; /* 0 for none */
};

/* Takes every prefix that is understood off the words, and notes what it says. False if no command is left. */
MUST_USE bool prefix_strip(struct arena *a, struct prefixed *command);
/* Is it NAME=VALUE? */
bool prefix_is_assignment(const char *word);

#endif
