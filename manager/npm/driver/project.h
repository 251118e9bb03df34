/* What a project's manifests and lockfile would make npm fetch, which npm need not ask any index about. */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_PROJECT_H
#define PKGWICKET_MANAGER_NPM_DRIVER_PROJECT_H

#include "runner/job/job.h"

struct npm_project {
    strv roots;
    packagev locked;       /* to be installed from the lockfile */
    packagev bundled;      /* to be installed inside those */
    struct json *expected; /* the dependencies that npm will have to resolve */
    strv aliases;          /* folders that hold another package than the one they are named for */
    struct table present;  /* name@version of what was installed before */
};

/* Adds the project's foreign dependencies to the step's packages. */
bool npm_project_read(struct job *job, struct npm_project *project);
/* What has been installed since. */
installedv npm_project_changes(struct job *job, const struct npm_project *project);

#endif
