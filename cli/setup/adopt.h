/* Copies what discovery finds into the policy and network.conf, where they do not have it yet. */
#ifndef PKGWICKET_CLI_SETUP_ADOPT_H
#define PKGWICKET_CLI_SETUP_ADOPT_H

#include "cli/setup/kit/inquiry.h"

struct adoption {
    strv env;
    const struct user *user; /* whose settings count too; may be NULL */
    bool ask_as_nobody;
    struct discovery found[ECOSYSTEM_MAX_COUNT]; /* the result, by ecosystem_index() */
};

MUST_USE bool adopt_settings(struct arena *a, const struct policy *policy, struct adoption *adoption,
                             struct error *error);
/* The part of FOUND that POLICY lacks. Sources that are plain HTTP are left out. */
struct discovery adopt_news(struct arena *a, const struct policy *policy, const struct ecosystem *ecosystem,
                            const struct discovery *found);

#endif
