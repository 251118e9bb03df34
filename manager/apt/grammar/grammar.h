/* apt's command line. */
#ifndef PKGWICKET_MANAGER_APT_GRAMMAR_GRAMMAR_H
#define PKGWICKET_MANAGER_APT_GRAMMAR_GRAMMAR_H

#include "lib/command/grammar.h"
#include "manager/apt/grammar/frontends.h"
#include "registry/apt/names.h"

extern const struct grammar apt_grammar;
extern const struct option_row apt_options[];
extern const struct order_grammar apt_order_grammar;

/* Keeps apt from reading a name as a regular expression. */
#define APT_LITERAL_NAMES "--option=APT::Cmd::Pattern-Only=true"
/* May this value of -o reach root? */
bool apt_setting_allowed(const char *setting);

#endif
