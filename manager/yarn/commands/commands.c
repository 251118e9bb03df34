#include "manager/yarn/commands/commands.h"

#include "manager/yarn/grammar/frontends.h"
#include "registry/npm/names.h"

static bool
installs_globally(strv typed)
{
    if (typed.n == 0 || frontend_named(typed.v[0]) != &yarn_frontend)
        return false;
    return yarn_frontend.is_machine_wide((strv){ .v = typed.v + 1, .n = typed.n - 1 });
}

const struct manager_commands yarn_commands = {
    .ecosystem = &npm_ecosystem,
    .install[SCOPE_PROJECT] = "yarn add",
    .lockfiles = "yarn.lock",
    .project_install_summary = "yarn add",
    .installs_globally = installs_globally,
};
