/* The adapter judges what Poetry does, so a word that is not understood here is left for Poetry to read. */
#include "manager/poetry/grammar/frontends.h"
#include "manager/poetry/grammar/grammar.h"
#include "registry/pypi/names.h"

#define OWN_VERBS "add build debug init install lock new publish remove self sync update"

/* Those that take a value, and those that the gate asks about. */
static const struct option_row options[] = {
    { OPTION_OWN, "directory|C= project|P= group|G= extras|E= python= platform= markers= source= with= without= only= "
                  "optional= help|h" },
    { 0 },
};

/* Poetry has "#REF" where pip has "@REF". */
static const char *
in_pips_spelling(struct arena *a, const char *text)
{
    const char *fragment = strchr(text, '#');
    if (!strstr(text, "git+") || !fragment || strchr(fragment, '='))
        return text;
    return text_format(a, "%.*s@%s", (int)(fragment - text), text, fragment + 1);
}

/* As in NAME@1.2.3, NAME=1.2.3, NAME@^1.2 and NAME@latest. Of a range in Poetry's own syntax, only the name is kept. */
static const char *
as_pep508(struct arena *a, const char *text)
{
    const char *name = text_slice(a, text, strcspn(text, "@=:^~<>! "));
    const char *version = text + strlen(name);
    version += strspn(version, "@=: ");
    if (pypi_ecosystem.version_valid(version))
        return text_format(a, "%s==%s", name, version);
    return name;
}

static void
add_operand(struct arena *a, const char *text, struct step *step)
{
    struct package package;
    if (verdict_stops(pip_spec(a, in_pips_spelling(a, text), &package))) {
        if (strchr(text, '/') || verdict_stops(pip_spec(a, as_pep508(a, text), &package)))
            return;
    }
    package.typed = text;
    /* Another machine's package, such as colorama for Windows, is added with an option. */
    if (words_last(&step->words, "platform markers python"))
        package.conditional = true;
    PUSH(a, step->packages, package);
}

/* In Poetry 1.8 --optional takes no value, and no operand may be lost to it. */
static strv
without_bare_optional(struct arena *a, strv args)
{
    strv kept = { 0 };
    for (size_t i = 0; i < args.n; i++) {
        bool has_no_value = i + 1 == args.n || text_starts(args.v[i + 1], "-");
        if (!text_eq(args.v[i], "--optional") || !has_no_value)
            PUSH(a, kept, args.v[i]);
    }
    return kept;
}

static struct verdict
parse(struct arena *a, struct step *step)
{
    if (poetry_runs_program(step->args))
        return step_leave_alone(step);

    /* Poetry itself will say that a value is missing. */
    const struct getopt_style style = { .table = options };
    (void)words_getopt(a, &style, without_bare_optional(a, step->args), &step->words);
    const strv operands = step->words.operands;
    step->verb = operands.n > 0 ? operands.v[0] : "";
    if (!text_among(step->verb, OWN_VERBS)) {
        step->action = ACTION_EXECUTE; /* a plugin's */
        return ALLOW;
    }
    if (words_flag(&step->words, "help"))
        return step_leave_alone(step);

    step->action = ACTION_INSTALL;
    size_t first = 1;
    if (text_eq(step->verb, "self") && operands.n > 1) {
        step->verb = text_format(a, "self %s", operands.v[1]);
        first++;
    }
    if (text_eq(step->verb, "add") || text_eq(step->verb, "self add"))
        for (size_t i = first; i < operands.n; i++)
            add_operand(a, operands.v[i], step);
    return ALLOW;
}

const struct grammar poetry_grammar = { .manager = "poetry", .ecosystem = &pypi_ecosystem, .parse = parse };
