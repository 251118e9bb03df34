/* Which programs are the machine's own managers: those in root's directories that only root can have written. */
#ifndef PKGWICKET_LIB_COMMAND_MACHINE_H
#define PKGWICKET_LIB_COMMAND_MACHINE_H

#include "lib/command/plan.h"

/* A world that looks at this machine. */
struct plan_world machine_world(bool sudo, const struct rules *rules, struct caller_ids caller);
/* For plan_world, on behalf of some other machine: a bare name, or one in root's directories, is taken on trust. */
strv machine_program_by_name(struct arena *a, const struct plan_world *world, const struct step *step);

/* The words that start the step's manager for root. None if the command means some other program. */
strv machine_program(struct arena *a, const struct step *step, const struct policy *policy);

/* For grammars: the trusted file in root's directories that the word TYPED leads to, or NULL. */
const char *machine_file(struct arena *a, const struct step *step, const char *typed, const struct policy *policy);
/* A link of the caller's that has a manager's name can lead to any program of root's. So this asks of both names. */
bool machine_file_is_named(struct arena *a, const char *file, bool (*is_named)(const char *name));

#endif
