/* What apt tells its DPkg::Pre-Install-Pkgs hook, in version 3 of that protocol. */
#ifndef PKGWICKET_MANAGER_APT_ROOT_TRANSACTION_H
#define PKGWICKET_MANAGER_APT_ROOT_TRANSACTION_H

#include "lib/base/text.h"

struct apt_item {
    const char *name, *version, *arch;
    const char *file; /* NULL for a removal */
};

struct apt_transaction {
    strv config; /* KEY=VALUE */
    VEC(struct apt_item) items;
};

MUST_USE bool apt_transaction_parse(struct arena *a, const char *text, struct apt_transaction *transaction);
const char *apt_transaction_command(const struct apt_transaction *transaction);
/* Is ITEM's file one that apt has fetched itself, rather than one that the command names? */
bool apt_transaction_has_downloaded(struct arena *a, const struct apt_transaction *transaction,
                                    const struct apt_item *item);

#endif
