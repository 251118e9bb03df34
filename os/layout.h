/* Where pkgwicket's files lie, and whose they are. */
#ifndef PKGWICKET_OS_LAYOUT_H
#define PKGWICKET_OS_LAYOUT_H

#include "core/arena.h"

#include <sys/types.h>

#define GATE_GROUP "pkgwicket"
#define SERVICE_USER "_pkgwicket"
/* The folders in which root looks for programs, unless the policy's `path` adds more. */
#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

struct layout {
    uid_t owner; /* of the programs, the policy and the approvals */
    const char *cli, *plugin, *runner, *service, *apt_helper, *toml_helper, *apt_hook, *script_shell, *wrappers;
    const char *policy, *network;
    const char *state, *setup, *decisions, *feed, *pending;
    const char *log, *cache;
    const char *run, *socket, *launch_policy, *launch_network;
};

const struct layout *layout(void);
/* The list of an ecosystem's popular names. */
const char *layout_popular(struct arena *a, const char *ecosystem);

#endif
