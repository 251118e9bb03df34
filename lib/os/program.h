/* Finds programs: the caller's next one on PATH, and those in root's directories. */
#ifndef PKGWICKET_LIB_OS_PROGRAM_H
#define PKGWICKET_LIB_OS_PROGRAM_H

#include "lib/policy/policy.h"

/* The first NAME in the colon-separated PATH that is not one of the gate's wrappers, or NULL. */
const char *program_find(struct arena *a, const char *name, const char *path);
/* The same, with root's directories. */
const char *program_find_system(struct arena *a, const char *name, const struct policy *policy);
bool program_is_wrapper(const char *path);
/* What NAME would mean in root's directories without its wrapper. NULL if it has none, or is a path. */
const char *program_behind_wrapper(struct arena *a, const char *name);
/* Root's directories, with those that the policy adds, as a PATH. */
const char *program_system_path(struct arena *a, const struct policy *policy);

#endif
