/* Which Node runs the machine's own npm. */
#include "lib/os/program.h"
#include "lib/command/machine.h"
#include "lib/os/trusted.h"
#include "manager/npm/grammar/grammar.h"

/* npm-cli.js is in none of root's directories, but it is what their `npm` leads to. */
static const char *
npm_leading_to(struct arena *a, const char *script, const struct policy *policy)
{
    struct error ignored;
    const char *npm = program_find_system(a, "npm", policy);
    if (!npm || !text_eq(trusted_path(a, npm, &ignored), trusted_path(a, script, &ignored)))
        return NULL;
    return npm;
}

strv
npm_machine_program(struct arena *a, const struct step *step, const struct policy *policy)
{
    const char *typed = step->program.v[step->program.n - 1];
    const char *file = machine_file(a, step, typed, policy);
    if (!file)
        file = npm_leading_to(a, typed, policy);
    if (!file || !machine_file_is_named(a, file, npm_frontend.is_named))
        return (strv){ 0 };

    struct error ignored;
    const char *script = trusted_path(a, file, &ignored);
    const char *node = text_or(program_find(a, "node", text_dirname(a, file)), program_find_system(a, "node", policy));
    if (!script || !node || !trusted_path(a, node, &ignored))
        return (strv){ 0 };
    if (!text_ends(script, ".js"))
        return STRV(a, file);
    return STRV(a, node, script);
}
