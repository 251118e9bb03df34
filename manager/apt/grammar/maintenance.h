/*
 * The maintenance commands that go with an install. Each has a fixed argv, to which its order adds only values that
 * have passed their own grammar: the options "architecture", "locale", "service", "action" and "fresh".
 */
#ifndef PKGWICKET_MANAGER_APT_GRAMMAR_MAINTENANCE_H
#define PKGWICKET_MANAGER_APT_GRAMMAR_MAINTENANCE_H

#include "lib/command/grammar.h"

/* apt's grammar hands a step over to this one. */
extern const struct grammar apt_maintenance_grammar;

/* The policy's line that allows the service NAME. */
const char *apt_service_setting(struct arena *a, const char *name);

#endif
