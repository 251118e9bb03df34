/* pip's command line. */
#ifndef PKGWICKET_MANAGER_PIP_GRAMMAR_GRAMMAR_H
#define PKGWICKET_MANAGER_PIP_GRAMMAR_GRAMMAR_H

#include "lib/command/grammar.h"
#include "lib/command/order.h"
#include "manager/pip/grammar/frontends.h"
#include "registry/pypi/names.h"

extern const struct grammar pip_grammar;
extern const struct option_row pip_options[];
extern const struct order_grammar pip_order_grammar;

/*
 * Adds one of pip's or uv's options to the step's indexes, files or packages, if it is of such a class. WHERE is the
 * file that has it, or NULL for the command line.
 */
struct verdict pip_take_option(struct arena *a, struct step *step, const struct given *given, const char *where);
/* Does something in the step make root pointless, such as a project's directory? */
bool pip_is_personal(const struct step *step);
strv pip_machine_program(struct arena *a, const struct step *step, const struct policy *policy);

/* A requirements file with the order's items in ROLE; empty if there are none. */
const char *order_file(struct arena *a, const struct order *order, enum item_role role);
/* A new order, which builds the wheel of one of ORDER's items. */
const struct order *order_for_build(struct arena *a, const struct order *order, const struct order_item *item);

#endif
