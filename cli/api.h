/*
 * What the subcommands do, apart from how they are asked and how they answer, so that the command line and RPC share
 * it. Each acts with the process's own authority, and prints nothing. Those that can fail return NULL with an error.
 */
#ifndef PKGWICKET_CLI_API_H
#define PKGWICKET_CLI_API_H

#include "lib/state/client.h"
#include "lib/state/rules.h"

struct api_failure {
    struct error error;
    int status; /* the exit status for it */
};

struct api_check {
    strv words, env;
    bool offline;
    const char *policy_folder; /* a draft to use in the place of the machine's policy, or NULL */
};

/* The contract's object. *STATUS is the verdict's exit status. */
const struct json *api_check(struct arena *a, const struct api_check *check, int *status);
const struct json *api_pending(struct arena *a, struct api_failure *failure);
/* ACTION is "approve", "reject" or "revoke". SECONDS may be 0, and WHY NULL. */
const struct json *api_decide(struct arena *a, const char *action, const char *id, time_t seconds, const char *why,
                              struct api_failure *failure);
/* "hosts", and "warnings" about registries that could not be asked. */
const struct json *api_hosts(struct arena *a, struct api_failure *failure);
const struct json *api_version(struct arena *a);

enum { API_INSTALL_MAX_NAMES = 10 };

struct api_install {
    const char *ecosystem;
    strv names, env;
    bool project; /* into the project of the current folder, and not the machine */
    /* Called each second with the managers' last line. May be NULL. */
    void (*progress)(void *context, const char *line);
    void *context;
};

/* The result of docs/tool.md, whatever happens. If this process ends meanwhile, the install is stopped. */
const struct json *api_install(struct arena *a, const struct api_install *install);
/* What api_check() says of that install. */
const struct json *api_install_check(struct arena *a, const struct api_install *install, bool offline);

struct api_log_filter {
    const char *user, *verdict, *reason, *ecosystem, *name, *run_id, *door;
    time_t since;
    size_t last; /* 0 for all */
};

/* Calls VISIT for each record that fits, oldest first. A record lives only during its call. */
MUST_USE bool api_log(const struct api_log_filter *filter, void (*visit)(void *context, const struct json *record),
                      void *context, struct api_failure *failure);

/* One request to the service, which is started if it is down. With IN_RUN, a run is opened for it. */
const struct json *api_ask(struct arena *a, const struct json *request, bool in_run, struct api_failure *failure);

#endif
