/*
 * From a typed command to the managers' runs that it stands for, judged by their grammars and the policy's lists.
 * Every entry point starts here. It changes nothing, and what it returns is not changed afterwards.
 */
#ifndef PKGWICKET_LIB_COMMAND_PLAN_H
#define PKGWICKET_LIB_COMMAND_PLAN_H

#include "lib/command/caller_links.h"
#include "lib/command/step.h"
#include "lib/state/rules.h"

enum { PLAN_MAX_WORDS = 20000 };

/* What a plan needs to know. Without the two functions, every program's name is taken at its word. */
struct plan_world {
    bool sudo;
    const struct rules *rules;
    struct caller_ids caller;
    const char *(*follow)(struct arena *a, const void *caller, const char *program);
    /* The words that stand for the step's program if that is the machine's own manager; otherwise none. */
    strv (*machine_program)(struct arena *a, const struct plan_world *world, const struct step *step);
};

struct plan {
    /* PASS if the command is none of the gate's business. What is held is found later, step by step. */
    struct verdict verdict;
    VEC(const struct step *) steps; /* after a refusal, the last is the one that was refused */
    const char *unjudged_manager;
    bool is_machine_wide; /* see struct frontend */
};

struct plan plan_make(struct arena *a, const struct plan_world *world, strv words);
/* PASS, or the refusal of an install without sudo by a manager that the gate cannot judge. */
struct verdict plan_judge_unjudged(struct arena *a, const struct rules *rules, const char *manager);
/* That of the first step which has one, or NULL. */
const struct ecosystem *plan_ecosystem(const struct plan *plan);
/* Does any step fetch or change packages? The others run even when the policy is broken. */
bool plan_changes(const struct plan *plan);

#endif
