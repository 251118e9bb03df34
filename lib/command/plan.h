/*
 * From a typed command to the managers' runs that it stands for. It sees through VAR=value, env, timeout and their
 * like, and through `sh -c` with a string that needs no shell.
 */
#ifndef PKGWICKET_LIB_COMMAND_PLAN_H
#define PKGWICKET_LIB_COMMAND_PLAN_H

#include "lib/command/step.h"

enum { PLAN_MAX_WORDS = 20000, PLAN_MAX_STEPS = 50 };

struct plan_step {
    struct step step;
    bool after_success;
};

struct plan {
    VEC(struct plan_step) steps;
    const char *foreign_manager; /* a manager of another ecosystem that the command would run */
};

/* What a plan needs to know of the machine. Either function may be NULL: the name is then taken at its word. */
struct plan_world {
    bool sudo;
    /* The file that PROGRAM leads to through its links, or NULL. */
    const char *(*follow)(struct arena *a, void *context, const char *program);
    /* Is the step's program the machine's own manager, which root may run? It may put a link's target in its place. */
    bool (*is_system)(struct arena *a, void *context, struct step *step);
    void *context;
};

/* Finds the managers in WORDS, and needs no policy. False if the command is none of the gate's business. */
MUST_USE bool plan_find(struct arena *a, const struct plan_world *world, strv words, struct plan *plan);
/* Applies the grammars and the policy's lists: a refusal, ALLOW or PASS. What is held is found step by step. */
struct verdict plan_judge(struct arena *a, const struct plan_world *world, const struct policy *policy,
                          struct plan *plan);
/* Does any step fetch or change packages? The others run even when the policy is broken. */
bool plan_changes(const struct plan *plan);

/* Reads STEP's words again as they would be read without sudo. */
struct verdict step_reread_unelevated(struct arena *a, struct step *step);

/* Which manager is a program of this name? */
enum tool tool_named(const char *program);
bool tool_is_python(const char *name);
/* Is this a command of a package manager that the gate does not know, and one that installs? */
bool foreign_manager_installs(const char *program, strv args);
/* The variables of a step that may reach a root manager, or a refusal. */
struct verdict step_env_screen(struct arena *a, const struct step *step, strv *kept);

#endif
