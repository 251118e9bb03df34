#include "manager/poetry/grammar/frontends.h"

#include "lib/command/verb.h"

#define VALUED "-C --directory -P --project"
/* Any other verb is gated, as a plugin's may install. `shell` and `poe` are those of plugins that run a program. */
#define FETCH_NOTHING "about cache check config env help init list new publish python search show source version"
#define RUN_PROGRAMS "run shell poe"

static bool
is_poetry(const char *name)
{
    return text_eq(name, "poetry");
}

bool
poetry_runs_program(strv args)
{
    return text_among(command_start_bundled(args, VALUED).verb, RUN_PROGRAMS);
}

static bool
is_gated(strv args)
{
    const struct command_start start = command_start_bundled(args, VALUED);
    if (!start.verb)
        return false;
    /* So that sudo does not give root to the `pip install` in `poetry run pip install`. */
    if (poetry_runs_program(args))
        return command_has(args, "install add sync update upgrade");

    /* The first builds the project, and the second chooses versions for it. */
    if (text_eq(start.verb, "publish"))
        return command_has(args, "--build");
    if (text_among(start.verb, "init new"))
        return command_has(args, "--dependency* --dev-dependency*");
    if (text_among(start.verb, "self debug"))
        return start.object && !text_among(start.object, "show info tags");
    return !text_among(start.verb, FETCH_NOTHING);
}

/* `poetry self` changes Poetry's own environment. */
static bool
is_machine_wide(strv args)
{
    return text_eq(command_start_bundled(args, VALUED).verb, "self") || poetry_runs_program(args);
}

const struct frontend poetry_frontend = {
    .manager = "poetry",
    .is_named = is_poetry,
    .is_gated = is_gated,
    .is_machine_wide = is_machine_wide,
};
