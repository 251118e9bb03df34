/* The sudo that would have run without the wrapper. It gets the descriptors and signals that the wrapper got. */
#ifndef PKGWICKET_PLUGIN_WRAPPER_REAL_SUDO_H
#define PKGWICKET_PLUGIN_WRAPPER_REAL_SUDO_H

#include "lib/base/text.h"

#include <signal.h>

struct real_sudo {
    const char *path;
    /* As they were at the start. */
    sigset_t blocked;
    struct sigaction on_child;
};

/* False if there is none. Afterwards this process can wait for children. */
MUST_USE bool real_sudo_open(struct arena *a, strv env, struct real_sudo *sudo);
/* Replaces this process. Returns only on failure, with the status that a shell would give. */
int real_sudo_exec(const struct real_sudo *sudo, strv argv, strv env);
/* Runs it as a child, passes signals on, and returns its exit status. A signal that ends it ends this process too. */
int real_sudo_run(const struct real_sudo *sudo, strv argv, strv env);

#endif
