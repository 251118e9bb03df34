/* Runs npm with the caller's own rights against the run's index. Install scripts go through the script shell. */
#ifndef PKGWICKET_MANAGER_NPM_DRIVER_OWN_RIGHTS_H
#define PKGWICKET_MANAGER_NPM_DRIVER_OWN_RIGHTS_H

#include "manager/npm/driver/config.h"
#include "manager/npm/driver/workspace.h"

/* What has been gathered for the command. */
struct npm_facts {
    npm_settings settings;
    struct npm_workspace workspace;
    strv spared;     /* the global packages that stay as they are */
    bool is_settled; /* that leaves npm nothing to do */
};

int npm_run_with_own_rights(struct job *job, const struct npm_facts *facts);
/* The options that point npm at the run's index. */
strv npm_gate_options(const struct job *job, const struct npm_facts *facts);

#endif
