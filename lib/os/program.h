/* Finds the managers' programs: the caller's next one on PATH, and the machine's own, which root may run. */
#ifndef PKGWICKET_LIB_OS_PROGRAM_H
#define PKGWICKET_LIB_OS_PROGRAM_H

#include "lib/command/plan.h"

#include <sys/types.h>

/* The first NAME in the colon-separated PATH that is not one of the gate's wrappers, or NULL. */
const char *program_find(struct arena *a, const char *name, const char *path);
/* The same, with root's folders. */
const char *program_find_system(struct arena *a, const char *name, const struct policy *policy);
bool program_is_wrapper(const char *path);
/* Root's folders, with those that the policy adds, as a PATH. */
const char *program_system_path(struct arena *a, const struct policy *policy);

/*
 * The words with which root starts the step's manager: trusted files only, and Python isolated. None if the command
 * means some other program, which then runs with the caller's rights.
 */
strv program_for_root(struct arena *a, const struct step *step, const struct policy *policy);

/* What plan_find() and plan_judge() need. Links are followed with the rights of CALLER. */
struct program_world {
    struct plan_world plan;
    const struct policy *policy; /* needed by plan_judge() alone */
    uid_t uid;
    gid_t gid;
};

/* For plan_world's is_system, without looking at the machine: a bare name, or one in root's folders. */
bool program_looks_like_system(struct arena *a, void *context, struct step *step);
void program_world_init(struct program_world *world, bool sudo, uid_t uid, gid_t gid);

#endif
