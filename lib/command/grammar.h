/* What is particular to one manager's command line. Each manager/NAME/grammar defines one. */
#ifndef PKGWICKET_LIB_COMMAND_GRAMMAR_H
#define PKGWICKET_LIB_COMMAND_GRAMMAR_H

#include "lib/command/step.h"

struct order_grammar;

struct grammar {
    const char *manager; /* as its frontends name it */
    const struct ecosystem *ecosystem;
    /* Fills in the second half of STEP, and refuses or allows. Holds are found later. */
    struct verdict (*parse)(struct arena *a, struct step *step);
    /* Gives an elevated step what the policy's keys for this manager ask, or refuses it. May be NULL. */
    struct verdict (*apply_policy)(struct arena *a, struct step *step, const struct policy *policy);
    /* The holds of its own that can be told without a registry. May be NULL. */
    verdictv (*offline_holds)(struct arena *a, const struct step *step, const struct policy *policy);
    /* It installs for the whole machine whoever starts it, so a local file is held even without sudo. */
    bool installs_for_machine;
    /* What to type instead of a machine-wide command under sudo. NULL if the same words work without it. */
    strv (*for_one_user)(struct arena *a, const struct typed_step *typed);

    /* The rest is NULL for a manager that never installs for root. */
    const struct order_grammar *order;
    /* The words that start the machine's own manager: trusted files only. None if STEP means another program. */
    strv (*machine_program)(struct arena *a, const struct step *step, const struct policy *policy);
    /* Variables that a caller may type. Kept ones reach the manager. */
    const char *kept_variables, *dropped_variables;
};

/* manager/grammar_table.c has this. It ends with NULL. */
extern const struct grammar *const grammar_table[];

#endif
