/* Run ids that users claim for their own records. Root's is in the policy, and beats any of these. */
#ifndef PKGWICKET_LIB_STATE_RUN_ID_H
#define PKGWICKET_LIB_STATE_RUN_ID_H

#include "lib/base/text.h"

#define RUN_ID_VARIABLE "PKGWICKET_RUN_ID"

enum { RUN_ID_MAX = 200 };

/* Does it have 1 to RUN_ID_MAX bytes, all printable? TEXT may be NULL. */
bool run_id_valid(const char *text);
/* For the service: keeps ID beside the log, instead of USER's earlier one. */
MUST_USE bool run_id_keep(const char *user, const char *id, struct error *error);
/* The one that was kept, or NULL. */
const char *run_id_of_user(struct arena *a, const char *user);

#endif
