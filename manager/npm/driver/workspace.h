/* What a project's manifests and lockfile would make npm fetch, which npm need not ask any index about. */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_WORKSPACE_H
#define PKGWICKET_MANAGER_NPM_DRIVER_WORKSPACE_H

#include "lib/base/table.h"
#include "runner/job/job.h"

struct npm_workspace {
    strv roots;            /* as npm_config_roots() gives them */
    packagev locked;       /* to be installed from the lockfile */
    packagev bundled;      /* to be installed inside those */
    struct json *expected; /* the dependencies that npm will have to resolve */
    strv aliases;          /* directories that hold another package than the one they are named for */
    struct table present;  /* name@version of what was installed before */
};

/* Adds the project's foreign dependencies to DRAFT's packages. */
bool npm_workspace_read(struct job *job, struct step *draft, struct npm_workspace *workspace);
/* What has been installed since. */
installedv npm_workspace_changes(const struct job *job, const struct npm_workspace *workspace);

#endif
