#include "manager/cargo/grammar/frontends.h"

#include "lib/command/verb.h"

#define VALUED "-C -Z --config --color --explain"

static bool
is_cargo(const char *name)
{
    return text_eq(name, "cargo");
}

/* Any verb that is not known to be idle may be an alias, or a program that builds. */
static bool
is_gated(strv args)
{
    if (command_has(args, "install add binstall fetch update"))
        return true;
    const char *verb = command_start_bundled(args, VALUED).verb;
    if (text_eq(verb, "clean"))
        return command_has(args, CARGO_CLEAN_RESOLVES);
    return verb && !text_among(verb, CARGO_IDLE_VERBS);
}

static bool
is_machine_wide(strv args)
{
    if (command_has(args, "--list -h --help"))
        return false;
    return text_among(command_start_bundled(args, VALUED).verb, "install binstall");
}

const struct frontend cargo_frontend = {
    .manager = "cargo",
    .is_named = is_cargo,
    .is_gated = is_gated,
    .is_machine_wide = is_machine_wide,
};
