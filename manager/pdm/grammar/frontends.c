#include "manager/pdm/grammar/frontends.h"

#include "lib/command/verb.h"

/* PDM takes any start of a long option for it. */
#define VALUED "-c --c --co --con --conf --confi --config"
#define INSTALLING "add install sync update remove"
/* These fetch what a build requires, or what a script's own metadata asks for. */
#define FETCHING "lock build publish run"

static bool
is_pdm(const char *name)
{
    return text_eq(name, "pdm");
}

static bool
changes_itself(struct command_start start)
{
    return text_among(start.verb, "self plugin") && text_among(start.object, "add update");
}

static bool
is_gated(strv args)
{
    const struct command_start start = command_start_bundled(args, VALUED);
    return text_among(start.verb, INSTALLING " " FETCHING) || changes_itself(start);
}

static bool
is_machine_wide(strv args)
{
    const struct command_start start = command_start_bundled(args, VALUED);
    if (changes_itself(start))
        return true;
    return text_among(start.verb, INSTALLING) && command_has(args, PDM_GLOBAL_OPTIONS);
}

const struct frontend pdm_frontend = {
    .manager = "pdm", .is_named = is_pdm, .is_gated = is_gated, .is_machine_wide = is_machine_wide
};
