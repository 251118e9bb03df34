/* A process that waits for the runner to die, and then has its work directory cleared up: see runner/recover.h. */
#ifndef PKGWICKET_RUNNER_JOB_JANITOR_H
#define PKGWICKET_RUNNER_JOB_JANITOR_H

#include <sys/types.h>

struct janitor {
    pid_t pid; /* 0 for none; the next command then clears up */
    int lifeline;
};

struct janitor janitor_start(const char *directory);
void janitor_dismiss(struct janitor *janitor);

#endif
