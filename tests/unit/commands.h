/* For tests of what the gate makes of a command. Each takes it as a shell would, with or without "sudo " before it. */
#ifndef PKGWICKET_TESTS_UNIT_COMMANDS_H
#define PKGWICKET_TESTS_UNIT_COMMANDS_H

#include "lib/command/plan.h"
#include "tests/unit/suite.h"

strv command_words(const char *command);
/* POLICY is the text of a policy file. */
struct plan command_plan(const char *policy, const char *command);
/* The refusal, or else the gravest hold that needs no registry. */
struct verdict command_verdict_under(const char *policy, const char *command);

/* These use the default policy. */
struct verdict command_verdict(const char *command);
const struct step *command_step(const char *command);
/* What root would run, or "own rights". The command must be allowed. */
const char *command_runs(const char *command);
/* As packages_of(). */
const char *command_packages(const char *command);

/* The options in canonical form, with '?' after an unknown one, then "|", then the operands. */
const char *words_shown(const struct words *words);

#endif
