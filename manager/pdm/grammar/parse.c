#include "manager/pdm/grammar/frontends.h"
#include "manager/pdm/grammar/grammar.h"
#include "manager/pip/grammar/project.h"
#include "registry/pypi/names.h"

/* Those of `add` and `run`, whose operands are read, and those that say which project and lockfile are meant. */
static const struct option_row options[] = {
    { OPTION_OWN, "help|h version|V config|c= verbose|v quiet|q no-cache ignore-python|I non-interactive|n global|g "
                  "project|p= lockfile|L= frozen-lockfile|no-lock save-compatible save-safe-compatible save-wildcard "
                  "save-exact save-minimum override= update-reuse update-eager update-all update-reuse-installed "
                  "prerelease|pre stable unconstrained|u editable|e= no-editable no-self fail-fast|x no-isolation "
                  "config-setting|C= dry-run venv= skip|k= dev|d group|with|G= without= no-default no-sync "
                  "site-packages|s recreate env= env-file= working-dir=" },
    { 0 },
};

/* What follows is the script's. */
static bool
is_at_script(const struct words *words)
{
    return words->operands.n == 2 && text_eq(words->operands.v[0], "run");
}

static struct verdict
parse(struct arena *a, struct step *step)
{
    static const struct getopt_style style = { options, .abbreviations = true, .ends_options = is_at_script };

    words_getopt(a, &style, step->args, &step->words); /* PDM says what is wrong with them */
    const strv operands = step->words.operands;
    step->verb = "";
    if (operands.n > 0)
        step->verb = operands.v[0];
    if (words_flag(&step->words, "help"))
        return step_leave_alone(step);

    if (text_eq(step->verb, "run")) {
        if (operands.n < 2 || !text_ends(operands.v[1], ".py"))
            return step_leave_alone(step);
        step->action = ACTION_EXECUTE;
        return ALLOW;
    }

    step->action = ACTION_INSTALL;
    if (text_eq(step->verb, "add"))
        project_add_operands(a, step);
    return ALLOW;
}

static strv
for_one_user(struct arena *a, const struct typed_step *typed)
{
    strv words = project_command_without(a, typed, "-g --gl*");
    EACH (word, words)
        if (text_among(*word, PDM_GLOBAL_OPTIONS))
            *word = "-d";
    return words;
}

const struct grammar pdm_grammar = {
    .manager = "pdm", .ecosystem = &pypi_ecosystem, .parse = parse, .for_one_user = for_one_user
};
