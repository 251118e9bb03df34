/* What the plugin makes of one sudo command. It knows nothing of sudo's API beyond its lists of name=value. */
#ifndef PKGWICKET_PLUGIN_REQUEST_H
#define PKGWICKET_PLUGIN_REQUEST_H

#include "plugin/judge.h"

struct sudo_request {
    struct arena arena;
    strv settings, user_info; /* for sudoers */
    strv words;               /* what follows sudo's own options */
    struct judge_caller caller;
    bool through_shell; /* -s or -i */

    bool gated; /* it is a package manager's command, and the policy does not leave it alone. Only then: */
    const struct judge *judge; /* NULL if it could not be loaded, */
    struct error load_failure; /* for this reason */
    bool member;               /* the caller is in the group that sudoers grants the runner, and asks for root */
    bool preserve_env;         /* -E */
    strv caller_env;
};

/* What sudo tells the audit plugin. */
struct sudo_submission {
    char *const *settings, *const *user_info, *const *command, *const *env;
};

/* OUT_OF_MEMORY must not return. */
void sudo_request_open(struct sudo_request *request, struct sudo_submission submitted, void (*out_of_memory)(void));
/* The command as it is judged and run. RESOLVED, if given, is the program that sudoers has found. */
strv sudo_request_words(struct sudo_request *request, char *const env_add[], const char *resolved);
struct judgement sudo_request_judge(struct sudo_request *request, strv words);

/* These turn what sudoers has allowed into a run of the runner. */
strv sudo_request_runner_argv(struct sudo_request *request, strv words);
strv sudo_request_runner_env(struct sudo_request *request, char *const env[]);
strv sudo_request_runner_info(struct sudo_request *request, char *const info[]);

#endif
