/* What pip has left in a stage, with each file traced to a distribution that the gate has given it. */
#ifndef PKGWICKET_MANAGER_PIP_ROOT_STAGED_H
#define PKGWICKET_MANAGER_PIP_ROOT_STAGED_H

#include "manager/pip/root/installed.h"
#include "runner/root/places.h"

/* A wheel that pip could install: the service has served it, or root has made or approved it. */
struct pip_origin {
    struct origin_facts facts;
    const char *direct_url; /* its direct_url.json, unless it is the registry's */
};

typedef VEC(struct pip_origin) pip_originv;

struct pip_package {
    struct pip_origin origin;
    const char *info; /* its .dist-info in the stage */
    struct findings findings;
};

struct pip_claim {
    struct pip_package *package;
    const char *hash, *size; /* as its RECORD has them */
};

struct pip_file {
    struct staged *entry;
    const char *place;
    VEC(struct pip_claim) claims; /* at least one */
    struct pip_file *source;      /* of bytecode */
    bool left_out;                /* the same file is there already as another's, or Python has no need of it */
};

struct pip_staged {
    struct job *job;
    const struct pip_target *target;
    struct staged_tree tree;
    VEC(struct pip_package *) packages;
    VEC(struct pip_file *) files;
    struct table by_path, by_place;
};

/* STAGED has its job, target and tree. SEEDS are root's own files in the stage. False after adding a stop. */
MUST_USE bool pip_staged_read(struct pip_staged *staged, pip_originv origins, strv seeds);
/* The file's text, or NULL after adding a stop. One that is not text reads as a line that nothing accepts. */
const char *pip_file_text(struct pip_staged *staged, struct pip_file *file);
/* Notes it against every package that has the file. */
void pip_file_report(struct pip_file *file, const char *why);
bool pip_file_is_namespace(struct pip_staged *staged, struct pip_file *file);

/* Adds a stop for whatever is unsafe, given what is installed and what is leaving. */
void pip_inspect(struct pip_staged *staged, struct pip_installed *installed);
/* Its part on what runs when Python starts, and on modules that hide others. */
void pip_inspect_modules(struct pip_staged *staged, struct pip_installed *installed);
/* Corrects what names the stage, writes each RECORD, and adds the files to COMMIT. */
MUST_USE bool pip_place(struct pip_staged *staged, struct commit *commit);

#endif
