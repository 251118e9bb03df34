/* The programs through which yarn is used, and which of its commands install. */
#ifndef PKGWICKET_MANAGER_YARN_GRAMMAR_FRONTENDS_H
#define PKGWICKET_MANAGER_YARN_GRAMMAR_FRONTENDS_H

#include "lib/command/recognise.h"

/* From version 2 on these install. For yarn 1 they are scripts of the project's, or install nothing. */
#define YARN_MODERN_VERBS                                                                                              \
    "up dlx dedupe rebuild unplug link unlink search patch patch-commit version constraints focus foreach "            \
    "resolution init"
/* The options that take the next word as their value. */
#define YARN_VALUED_OPTIONS                                                                                            \
    "--cwd --registry --use-yarnrc --link-folder --global-folder --modules-folder --preferred-cache-folder "           \
    "--cache-folder --mutex --proxy --https-proxy --network-concurrency --network-timeout --otp --prefix --mode "      \
    "--scope --pattern --package -p"

struct yarn_command {
    const char *verb;      /* of a group such as `workspaces focus`, the last word; NULL if it installs nothing */
    size_t rest;           /* where the words after the verb start */
    const char *directory; /* as in `yarn ./app add`; or NULL */
    bool is_global;
};

struct yarn_command yarn_command_of(strv args);

extern const struct frontend yarn_frontend;

#endif
