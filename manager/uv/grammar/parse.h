/* What the files of uv's grammar share. */
#ifndef PKGWICKET_MANAGER_UV_GRAMMAR_PARSE_H
#define PKGWICKET_MANAGER_UV_GRAMMAR_PARSE_H

#include "lib/command/step.h"

/* The options of the verb whose first word is COMMAND. */
const struct option_row *uv_options_for(struct arena *a, const char *command);
/* Adds an option to the step's indexes, files or packages, if it is of such a class. */
struct verdict uv_take_option(struct arena *a, struct step *step, const struct given *given);
/* The requirement for a tool that is named as "ruff", "ruff@0.5" or "ruff@latest". */
const char *uv_tool_requirement(struct arena *a, const char *tool);
/* Turns STEP, a `uv pip install` whose words have been read, into pip's install, and parses that. */
struct verdict uv_parse_as_pip(struct arena *a, struct step *step);

#endif
