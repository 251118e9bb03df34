/* What a release's install scripts are, what they may do, and the hold on one that did not get to its end. */
#ifndef PKGWICKET_REGISTRY_NPM_SCRIPTS_H
#define PKGWICKET_REGISTRY_NPM_SCRIPTS_H

#include "lib/policy/release.h"

/* In the order in which npm runs them: each for every package, before the next for any. */
#define NPM_INSTALL_EVENTS "preinstall install postinstall"

/* What npm runs for EVENT, or NULL. HAS_GYP says that the package has a binding.gyp. */
const char *npm_script_for(const struct json *manifest, const char *event, bool has_gyp);

struct npm_script {
    const char *name, *version; /* VERSION may be NULL */
    const char *file;           /* the digest of its tarball, if that is known */
    time_t now;
    bool genuine; /* it is the registry's release of that name, beyond doubt */
};

enum script_right {
    SCRIPT_SKIPPED,
    SCRIPT_SANDBOXED,
    SCRIPT_TRUSTED, /* the policy lists it, or a person has approved it: with the network, and on any kernel */
};

enum script_right npm_script_right(const struct policy *policy, decisionv decisions, const struct npm_script *script,
                                   bool has_sandbox);

/* These give `needs-script`. REBUILD is the command that runs the script again. DENIAL is a sentence. */
struct verdict npm_script_skipped(struct arena *a, const struct policy *policy, const struct npm_script *script,
                                  const char *rebuild);
struct verdict npm_script_failed(struct arena *a, const struct npm_script *script, const char *denial,
                                 const char *rebuild);

#endif
