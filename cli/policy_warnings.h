/* What a policy says that loads, and is unlikely to be what its author meant. */
#ifndef PKGWICKET_CLI_POLICY_WARNINGS_H
#define PKGWICKET_CLI_POLICY_WARNINGS_H

#include "lib/policy/policy.h"

/* Each starts with "FILE:LINE: ". The files are read again, as a missing comma leaves no trace in their settings. */
strv policy_warnings(struct arena *a, const struct policy *policy);

#endif
