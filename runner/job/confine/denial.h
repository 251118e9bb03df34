/* Guesses from a failed script's or build's output what the sandbox has denied it. */
#ifndef PKGWICKET_RUNNER_JOB_CONFINE_DENIAL_H
#define PKGWICKET_RUNNER_JOB_CONFINE_DENIAL_H

#include "lib/base/text.h"

/* A sentence. Of OUTPUT, which is the package's own text, it repeats one path at most. */
const char *confine_denial(struct arena *a, const char *output);

#endif
