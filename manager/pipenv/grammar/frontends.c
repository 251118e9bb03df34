#include "manager/pipenv/grammar/frontends.h"

#include "lib/command/verb.h"

static bool
is_pipenv(const char *name)
{
    return text_eq(name, "pipenv");
}

static bool
is_machine_wide(strv args)
{
    const char *verb = command_start_of(args, "--python --pypi-mirror").verb;
    return text_among(verb, PIPENV_FETCHING_VERBS) && command_has(args, PIPENV_SYSTEM_OPTION);
}

/* Every command is gated, as almost any may write a new Pipfile. */
const struct frontend pipenv_frontend = { .manager = "pipenv",
                                          .is_named = is_pipenv,
                                          .is_machine_wide = is_machine_wide };
