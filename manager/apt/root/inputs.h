/*
 * What a maintenance command reads decides what root loads or trusts afterwards. So it runs only if none of that can
 * come from its caller: neither by their own rights, nor in a package that they have had pip or npm install.
 */
#ifndef PKGWICKET_MANAGER_APT_ROOT_INPUTS_H
#define PKGWICKET_MANAGER_APT_ROOT_INPUTS_H

#include "lib/base/text.h"

/* PATH, with all that is under it or that its links lead to. It may be missing, if only root could make it. */
MUST_USE bool inputs_check_tree(struct arena *a, const char *path, struct error *error);
/* ld.so.conf, and the libraries in the directories that it names. */
MUST_USE bool inputs_check_libraries(struct arena *a, struct error *error);

#endif
