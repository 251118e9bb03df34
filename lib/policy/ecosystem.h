/* What differs between apt, pip and npm in names and versions. */
#ifndef PKGWICKET_LIB_POLICY_ECOSYSTEM_H
#define PKGWICKET_LIB_POLICY_ECOSYSTEM_H

#include "lib/base/text.h"

enum ecosystem { ECO_NONE, ECO_APT, ECO_PIP, ECO_NPM, ECO_COUNT };

struct ecosystem_info {
    const char *name;
    bool (*name_valid)(const char *name);
    /* The form in which the registry compares names. */
    const char *(*name_normal)(struct arena *a, const char *name);
    bool (*version_valid)(const char *version);
    /* The rest is NULL for apt, which is left to choose versions itself. */
    int (*compare)(const char *x, const char *y);
    bool (*is_prerelease)(const char *version);
    bool (*fits)(const char *version, const char *range);
    const char *pin; /* what joins a name to an exact version */
};

extern const struct ecosystem_info ecosystems[ECO_COUNT];

enum ecosystem ecosystem_named(const char *name);
bool ecosystem_same_version(enum ecosystem ecosystem, const char *x, const char *y);

enum origin { ORIGIN_REGISTRY, ORIGIN_FOLDER, ORIGIN_FILE, ORIGIN_URL, ORIGIN_GIT };

/* One thing that a command, a requirements file or a lockfile asks for. */
struct package {
    const char *typed;
    const char *name;            /* in normal form; NULL where only a source was given */
    const char *range;           /* versions or an npm tag; "" for any */
    const char *alias;           /* the folder name that npm installs it under, if that differs */
    const char *spelling;        /* pip's name, as it was written; or NULL */
    const char *architecture;    /* apt's, or NULL */
    const char *extras, *marker; /* pip's, as they were written; or NULL */
    enum origin origin;
    const char *source; /* the path or URL, unless it comes from the registry */
    strv hashes;        /* if there are any, only files with one of them will be installed */
    bool conditional;   /* it may not apply to this machine */
    bool constraint;    /* it only limits what something else asks for */
    bool editable;
    bool listed;        /* in a file, not on the command line */
    bool locked;        /* by a lockfile: SOURCE, if set, is where the file will be fetched from */
    const char *pinned; /* for root, once SOURCE is approved: root's copy of it, or the repository at its commit */
    const char *pin;    /* that copy's digest, or that commit */
};

typedef VEC(struct package) packagev;

#endif
