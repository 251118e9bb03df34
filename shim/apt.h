/* A C face on libapt-pkg. Every string is valid during the call that passes it. No exception leaves these functions. */
#ifndef PKGWICKET_SHIM_APT_H
#define PKGWICKET_SHIM_APT_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct apt_change {
    const char *name, *version;
    bool remove, essential;
    bool known;               /* an archive has this version */
    bool distribution;        /* the distribution's own archive has it */
    const char *uri, *sha256; /* looked up for a third party's package, and where they were asked for */
    const char *arch;         /* the machine's own for a package that fits all */
};

struct apt_listener {
    /* PROBLEM is "missing", "version" or "virtual"; DETAIL lists the versions or providers that there are. */
    void (*unknown)(void *context, const char *typed, const char *problem, const char *detail);
    void (*change)(void *context, const struct apt_change *change);
    void (*failure)(void *context, const char *message);
    void *context;
};

/* SETTINGS are apt's, as KEY=VALUE. All lists end in NULL. ORIGINS are those of the distribution's Release files. */
bool apt_start(const char *const *settings, const char *const *origins, const struct apt_listener *listener);
/* Works out what apt-get would do for VERB. */
bool apt_plan(const char *verb, const char *const *names, const struct apt_listener *listener);
/* Each item is NAME:ARCH=VERSION, with '-' before one that is to be removed and '!' before one whose digest is wanted.
 */
bool apt_describe(const char *const *items, const struct apt_listener *listener);

#ifdef __cplusplus
}
#endif

#endif
