#include "manager/npm/commands/commands.h"

#include "registry/npm/names.h"

static const struct ecosystem_help help = {
    .purpose = "JavaScript",
    .example = "typescript@5",
    .registry = "npm",
    .popular_source = "npm-high-impact (Titus Wormer, MIT)",
};

static bool
installs_globally(strv typed)
{
    return strv_has(typed, "-g") || strv_has(typed, "--global");
}

const struct manager_commands npm_commands = {
    .ecosystem = &npm_ecosystem,
    .help = &help,
    /* No --ignore-scripts: the runner puts the scripts in the sandbox. */
    .install[SCOPE_MACHINE] = "npm install --no-fund --no-audit --global",
    .install[SCOPE_PROJECT] = "npm install --no-fund --no-audit --save",
    .lockfiles = "package-lock.json npm-shrinkwrap.json",
    .project_install_summary = "npm install --save",
    .recipe[SCOPE_MACHINE] = "npm install --global",
    .recipe[SCOPE_PROJECT] = "npm cache add",
    .installs_globally = installs_globally,
};
