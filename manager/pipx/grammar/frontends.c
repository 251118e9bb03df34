#include "manager/pipx/grammar/frontends.h"

#include "lib/command/verb.h"

/* Any other verb is gated, so that a new one cannot install unseen. */
#define FETCH_NOTHING                                                                                                  \
    "cache completions ensurepath environment exec expose health help list pin unexpose uninject uninstall "           \
    "uninstall-all unpin"

static bool
is_pipx(const char *name)
{
    return text_eq(name, "pipx");
}

static bool
is_gated(strv args)
{
    const struct command_start start = command_start_of(args, "");
    if (!start.verb || text_among(start.verb, FETCH_NOTHING))
        return false;
    if (text_eq(start.verb, "interpreter"))
        return text_eq(start.object, "upgrade");
    if (text_eq(start.verb, "runpip"))
        return command_has(args, "install download wheel lock sync");
    return true;
}

/* pipx has no projects. As root it installs into root's home, or with --global for everyone. */
const struct frontend pipx_frontend = {
    .manager = "pipx",
    .is_named = is_pipx,
    .is_gated = is_gated,
    .is_machine_wide = is_gated,
};
