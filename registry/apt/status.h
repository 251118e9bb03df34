/* dpkg's database of what is installed. */
#ifndef PKGWICKET_REGISTRY_APT_STATUS_H
#define PKGWICKET_REGISTRY_APT_STATUS_H

#include "lib/base/error.h"
#include "lib/state/inventory.h"

#define DPKG_DIRECTORY "/var/lib/dpkg"

/* A stanza of the status file. A package can be on hold without being installed. */
struct dpkg_package {
    const char *name, *arch, *version;
    bool installed;  /* at least some of its files are there */
    bool configured; /* and its scripts have succeeded */
    bool held, essential, provides_syslog;
};

struct dpkg_status {
    VEC(struct dpkg_package) packages;
    const char *native_arch;
};

/* With the changes that an interrupted dpkg has left in its journal. */
MUST_USE bool dpkg_status_read(struct arena *a, const char *directory, struct dpkg_status *status, struct error *error);

/* It takes the database's directory. */
extern const struct inventory_reader dpkg_reader;

#endif
