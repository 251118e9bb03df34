/* Reads the members of a ZIP archive that lies in a blob. */
#ifndef PKGWICKET_SERVICE_BASE_ZIP_H
#define PKGWICKET_SERVICE_BASE_ZIP_H

#include "service/base/blob.h"

typedef bool zip_visitor(void *context, const char *name, const struct buf *bytes, struct error *error);

/* Calls VISIT for each member whose name WANTED takes. A member beyond LIMIT bytes, or a damaged one, is an error. */
MUST_USE bool zip_each(const struct blob *archive, bool (*wanted)(const char *name), size_t limit, zip_visitor *visit,
                       void *context, struct error *error);

/* Calls VISIT with each member's name. A name that is too long to be given whole is an error. */
MUST_USE bool zip_each_name(const struct blob *archive,
                            bool (*visit)(void *context, const char *name, struct error *error), void *context,
                            struct error *error);

/* zip_each() for an archive's last bytes alone. They must hold its directory and the members that are wanted. */
MUST_USE bool zip_each_in_end(const struct blob *end, bool (*wanted)(const char *name), size_t limit,
                              zip_visitor *visit, void *context, struct error *error);

#endif
