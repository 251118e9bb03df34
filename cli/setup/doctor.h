/* What `pkgwicket doctor` has found so far. */
#ifndef PKGWICKET_CLI_SETUP_DOCTOR_H
#define PKGWICKET_CLI_SETUP_DOCTOR_H

#include "lib/os/user.h"
#include "lib/state/rules.h"

enum finding_state {
    FINDING_ON,
    FINDING_NOTE, /* worth knowing, and no fault */
    FINDING_OFF,  /* a door that was set up does not work */
};

struct doctor {
    struct arena *arena;
    struct rules rules;
    struct user user; /* whose doors are tried */
    strv env;         /* theirs */
    struct json *findings;
    bool failed;
};

PRINTF_LIKE(5, 6)
void doctor_find(struct doctor *d, const char *topic, enum finding_state state, const char *remedy, const char *format,
                 ...);
/* Runs ARGV as the user, and returns all that it prints. */
const char *doctor_try(struct doctor *d, strv argv, int *status);

void doctor_sudo(struct doctor *d);
void doctor_apt(struct doctor *d);
void doctor_managers(struct doctor *d);

#endif
