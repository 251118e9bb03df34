/* What any user can learn about another's processes: /proc's `cmdline` and `stat`, and a pidfd. */
#ifndef PKGWICKET_SERVICE_UNWRAPPED_PROCESS_H
#define PKGWICKET_SERVICE_UNWRAPPED_PROCESS_H

#include "lib/base/text.h"

#include <sys/types.h>

struct process {
    pid_t pid, parent;
    long long started; /* in clock ticks. It tells the process from a later one with the same id */
};

typedef VEC(pid_t) pidv;

/* Those of the user's that /proc shows. */
pidv process_list(struct arena *a, uid_t uid);
/* Its command line. It has no words if that cannot be read, or is longer than 256 KiB. */
strv process_words(struct arena *a, pid_t pid);
/* False if it has ended. */
MUST_USE bool process_read(pid_t pid, struct process *process);

/* A descriptor that becomes readable when it ends; -1 where the kernel has none. The next two take that as well. */
int process_watch(const struct process *process);
bool process_has_ended(const struct process *process, int watch);
/* For one that has ended: its status as a shell gives it, or -1. Linux tells that from 6.15 on. */
int process_exit_status(int watch);

#endif
