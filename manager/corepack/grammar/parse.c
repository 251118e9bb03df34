#include "lib/base/url.h"
#include "lib/command/machine.h"
#include "lib/command/order.h"
#include "lib/command/verb.h"
#include "lib/os/trusted.h"
#include "manager/corepack/grammar/grammar.h"
#include "registry/npm/names.h"
#include "registry/npm/semver.h"

/* Those that root makes links for. npm's names belong to npm. */
#define LINKED_MANAGERS "pnpm yarn"

const char *
corepack_package_of(const char *manager, const char *version)
{
    if (text_eq(manager, "yarn") && semver_compare(version, "2.0.0-0") >= 0)
        return "@yarnpkg/cli-dist";
    return manager;
}

void
corepack_add_pin(struct arena *a, struct step *step, const char *spec)
{
    const char *manager = text_slice(a, spec, strcspn(spec, "@"));
    const char *wanted = text_after(strchr(spec, '@'), "@");
    if (!wanted || !text_among(manager, "npm " LINKED_MANAGERS))
        return;

    struct package package = { .typed = spec, .name = manager, .range = "" };
    if (url_like(wanted)) {
        package.origin = ORIGIN_URL;
        package.source = text_slice(a, wanted, strcspn(wanted, "#"));
    } else {
        package.range = text_slice(a, wanted, strcspn(wanted, "+"));
        if (!semver_valid(package.range))
            return;
        package.name = corepack_package_of(manager, package.range);
    }
    PUSH(a, step->packages, package);
}

/* The step becomes that manager's, and never installs for root. */
static struct verdict
parse_inner(struct arena *a, struct step *step, const struct frontend *inner)
{
    const struct typed_step *outer = step->typed;
    struct typed_step typed = *outer;
    typed.frontend = inner;
    typed.program = strv_from(a, step->program, 0);
    PUSH(a, typed.program, step->args.v[0]);
    typed.args = strv_from(a, step->args, 1);
    if (inner->is_gated && !inner->is_gated(typed.args))
        return step_leave_alone(step);

    struct verdict v = step_parse(a, &typed, false, step);
    step->typed = outer;
    return v;
}

/* Root is asked only for the usual links. With any other word, corepack runs with the caller's rights. */
static void
parse_linking(struct arena *a, struct step *step)
{
    step->action = ACTION_MAINTAIN;
    const strv names = strv_from(a, step->args, 1);
    EACH (name, names)
        if (!text_among(*name, LINKED_MANAGERS))
            return;
    step->elevated = step->may_elevate;

    const strv linked = text_split(a, LINKED_MANAGERS, " ");
    EACH (manager, linked)
        if (names.n == 0 || strv_has(names, *manager))
            PUSH(a, step->kept, (struct given){ .option = { *manager, OPTION_KEEP }, .typed = *manager });
}

static struct verdict
parse(struct arena *a, struct step *step)
{
    const struct frontend *inner = corepack_inner_frontend(step->args);
    if (inner)
        return parse_inner(a, step, inner);
    if (step->args.n == 0 || command_has(step->args, "-h --help"))
        return step_leave_alone(step);

    step->verb = step->args.v[0];
    EACH (word, step->args)
        if (!text_starts(*word, "-"))
            PUSH(a, step->words.operands, *word);
    step->words.options_end = step->args.n;
    if (text_among(step->verb, COREPACK_LINKING_VERBS)) {
        parse_linking(a, step);
        return ALLOW;
    }
    if (!text_among(step->verb, COREPACK_FETCHING_VERBS))
        return step_leave_alone(step);

    step->action = ACTION_INSTALL;
    EACH (operand, step->words.operands)
        corepack_add_pin(a, step, *operand);
    return ALLOW;
}

/*
 * A trusted file in root's directories that leads into a trusted copy of corepack's package. Any package may have a
 * path like that, so the file must have the name for which other packages are held.
 */
static strv
own_corepack(struct arena *a, const struct step *step, const struct policy *policy)
{
    if (step->program.n != 1)
        return (strv){ 0 };
    const char *file = machine_file(a, step, step->program.v[0], policy);
    if (!file || !text_eq(text_basename(file), "corepack"))
        return (strv){ 0 };
    struct error ignored;
    if (!text_ends(trusted_path(a, file, &ignored), "/corepack/dist/corepack.js"))
        return (strv){ 0 };
    return STRV(a, file);
}

static strv
head(struct arena *a, const struct order *order, strv options, strv own)
{
    (void)own;
    strv argv = STRV(a, "corepack", order->verb);
    EACH (option, options)
        PUSH(a, argv, text_after(*option, "--"));
    return argv;
}

static const struct option_row order_options[] = { { OPTION_KEEP, LINKED_MANAGERS }, { 0 } };
static const struct value_grammar no_values[] = { { 0 } };

/* Its steps have no packages, so nothing reads or writes an item. */
static const struct order_grammar order_grammar = {
    .verbs = COREPACK_LINKING_VERBS,
    .options = order_options,
    .values = no_values,
    .head = head,
};

const struct grammar corepack_grammar = {
    .manager = "corepack",
    .ecosystem = &npm_ecosystem,
    .parse = parse,
    .order = &order_grammar,
    .machine_program = own_corepack,
};
