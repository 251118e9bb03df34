/* The caller's own credentials for uv's indexes. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_LOGINS_H
#define PKGWICKET_MANAGER_UV_DRIVER_LOGINS_H

#include "manager/uv/driver/state.h"

/* From UV_INDEX_NAME_USERNAME and UV_INDEX_NAME_PASSWORD. Without either it has no user. */
struct credential uv_login_in_variables(const struct job *job, const struct uv_index *index);
/* Offers those that the step's own indexes do not carry: of the explicit indexes, and in variables. */
void uv_logins_offer(struct job *job);

#endif
