/* What the files of npm's grammar share. */
#ifndef PKGWICKET_MANAGER_NPM_GRAMMAR_PARSE_H
#define PKGWICKET_MANAGER_NPM_GRAMMAR_PARSE_H

#include "lib/command/step.h"

/* Reads ARGS as npm's option parser does. npx's options end at its first operand. */
void npm_words(struct arena *a, strv args, bool is_npx, struct words *words);
/* The words that an option's NAME, without its dashes, stands for. None if it is no shorthand. */
strv npm_shorthand_expand(struct arena *a, const char *name);
/* Sets the step's verb and action. */
void npm_read_verb(struct arena *a, const char *typed, struct step *step);
/* Gives each of the step's options its final class, notes the registries that they name, and screens them. */
struct verdict npm_review_options(struct arena *a, struct step *step);

#endif
