/*
 * An npm under another prefix, such as nvm's, has a global npmrc of its own, and may be installed at any time. Every
 * npm reads its user's ~/.npmrc, so the gate's settings go there too, for each member of the group.
 */
#ifndef PKGWICKET_MANAGER_NPM_SETUP_OTHER_PREFIXES_H
#define PKGWICKET_MANAGER_NPM_SETUP_OTHER_PREFIXES_H

#include "cli/setup/kit/doctor.h"
#include "cli/setup/kit/edits.h"

/* A key that a user has set stays theirs. */
MUST_USE bool other_prefixes_point(struct arena *a, edit_settings settings, struct error *error);
MUST_USE bool other_prefixes_unpoint(struct arena *a, struct error *error);
/* Names the npms that would not use the gate's index, if they were started without the gate's variables. */
void other_prefixes_check(struct doctor *d);

#endif
