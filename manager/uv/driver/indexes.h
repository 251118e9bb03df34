/* Which of the indexes that are named for uv count, and for which names. */
#ifndef PKGWICKET_MANAGER_UV_DRIVER_INDEXES_H
#define PKGWICKET_MANAGER_UV_DRIVER_INDEXES_H

#include "manager/uv/driver/state.h"

/* Settles the state's indexes, and gives DRAFT those that are asked for every name. Holds any other that is unknown. */
void uv_indexes_choose(struct job *job, struct step *draft);
/* NULL if no upstream is known. */
const struct uv_index *uv_default_index(const struct job *job);
/* The only names for which uv asks the registry at URL; none if it may ask for any. */
strv uv_names_tied_to(struct job *job, const char *url);
/* The gate's URL goes before each index. One that a file has, and no name, stays in uv's list behind them. */
bool uv_index_stays(const struct uv_index *index);

#endif
