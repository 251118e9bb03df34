#include "manager/pnpm/grammar/frontends.h"

#include "lib/command/verb.h"
#include "manager/npm/grammar/frontends.h"

#define VALUED "-C --dir --prefix -F --filter --filter-prod --registry --store-dir --reporter --loglevel"

static bool
is_pnpm(const char *name)
{
    return text_among(name, "pnpm pn pnpm.cjs pnpm.mjs pnpm.js");
}

static bool
is_pnpx(const char *name)
{
    return text_among(name, "pnpx pnx pnpx.cjs pnpx.mjs pnpx.js");
}

/* Any option may take a value, so a verb counts wherever it stands. The grammar leaves the other commands alone. */
static bool
is_gated(strv args)
{
    return command_has(args, PNPM_VERBS " x prepare");
}

static bool
is_machine_wide(strv args)
{
    const char *verb = command_start_bundled(args, VALUED).verb;
    if (text_among(verb, "run exec dlx create"))
        return false;
    return text_eq(verb, "self-update") || command_has(args, "-g --global --global=true");
}

const struct frontend pnpm_frontend = {
    .manager = "pnpm",
    .is_named = is_pnpm,
    .is_gated = is_gated,
    .is_machine_wide = is_machine_wide,
    .interpreter = &node_interpreter,
};
const struct frontend pnpx_frontend = { .manager = "pnpm", .is_named = is_pnpx, .interpreter = &node_interpreter };
