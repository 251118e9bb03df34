/*
 * What sudoers allows a caller. Putting their command to it would ask for a password and log a denial, and sudoers.so
 * cannot be opened twice. So another sudo lists their rights, as root.
 */
#ifndef PKGWICKET_PLUGIN_JUDGE_RIGHTS_H
#define PKGWICKET_PLUGIN_JUDGE_RIGHTS_H

#include "plugin/judge.h"

bool rights_are_gate_only(const struct judge_caller *caller);
bool rights_deny(const struct judge_caller *caller, strv words);
const char *rights_allowed_path(struct arena *a, const struct judge_caller *caller, strv runas, strv words);

#endif
