#include "manager/bun/grammar/frontends.h"

#include "lib/command/verb.h"

static bool
is_bun(const char *name)
{
    return text_among(name, "bun bun.exe");
}

static bool
is_bunx(const char *name)
{
    return text_among(name, "bunx bunx.exe");
}

/* Any option may take a value, so a verb counts wherever it stands. The grammar leaves the other commands alone. */
static bool
is_gated(strv args)
{
    return command_has(args, BUN_VERBS " up dlx prepare");
}

static bool
is_machine_wide(strv args)
{
    const char *verb = command_start_of(args, "--cwd -F --filter --registry").verb;
    if (!text_among(verb, BUN_VERBS) || text_among(verb, "x create c"))
        return false;
    return text_eq(verb, "upgrade") || command_has(args, "-g --global");
}

const struct frontend bun_frontend = {
    .manager = "bun",
    .is_named = is_bun,
    .is_gated = is_gated,
    .is_machine_wide = is_machine_wide,
};
const struct frontend bunx_frontend = { .manager = "bun", .is_named = is_bunx };
