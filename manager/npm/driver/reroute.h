/*
 * Brings every tarball that npm asks for to the gate, with its whole URL.
 *
 * npm's own `replace-registry-host` cannot. With a host it misses all the others, and with "always" it also rewrites
 * repositories and local files. So Node loads a short module before npm, which reroutes those requests alone.
 */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_REROUTE_H
#define PKGWICKET_MANAGER_NPM_DRIVER_REROUTE_H

#include "runner/job/job.h"

struct npm_reroute {
    /* The git that npm starts gets these for any URL but the approved ones. Its scripts do not. */
    strv git_variables;
    /* If there are any, a repository's archive comes from its own host. If not, npm falls back on git. */
    strv approved_repositories;
    bool allows_git; /* npm 12 would refuse even an approved repository */
};

/* Has every Node that gets ENV load MODULE first. */
void npm_node_require(struct arena *a, const char *module, strv *env);
/* Adds the module to ENV, which is npm's. What npm starts gets ENV as it was. False after adding a stop. */
MUST_USE bool npm_reroute(struct job *job, struct npm_reroute how, strv *env);

#endif
