/*
 * Finds the usual line that gives a user all of sudo, so that their `sudo true` need not wait for a listing of their
 * rights. This is no parser of sudoers: a match only leaves the command to sudoers, and a miss only costs time.
 */
#ifndef PKGWICKET_PLUGIN_FULL_RULE_H
#define PKGWICKET_PLUGIN_FULL_RULE_H

#include "plugin/judge.h"

bool full_rule_names(const struct judge_caller *caller);

#endif
