/* Carries out a step's redirections on the runner's own standard descriptors, as a shell does for a builtin. */
#ifndef PKGWICKET_RUNNER_STREAMS_H
#define PKGWICKET_RUNNER_STREAMS_H

#include "lib/base/shell.h"

struct saved_streams {
    int of[SHELL_NULL + 1]; /* by enum shell_stream; -1 where there is none */
};

/* After a failure nothing has changed. */
MUST_USE bool streams_redirect(struct shell_streams streams, struct saved_streams *saved, struct error *error);
void streams_restore(struct saved_streams *saved);

#endif
