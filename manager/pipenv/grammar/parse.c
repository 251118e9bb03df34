#include "lib/base/url.h"
#include "manager/pip/grammar/project.h"
#include "manager/pipenv/grammar/frontends.h"
#include "manager/pipenv/grammar/grammar.h"
#include "registry/pypi/names.h"

static const struct option_row options[] = {
    { OPTION_OWN,
      "help|h version bare verbose|v quiet|q clear python= site-packages no-site-packages system deploy pre "
      "extra-pip-args= resolver= dev|d categories= extras= all config-settings= ignore-pipfile editable|e= "
      "skip-lock lock-only outdated dry-run" },
    { OPTION_INDEX, "pypi-mirror=" },
    { OPTION_MORE_INDEX, "index|i=" },
    { OPTION_FILE, "requirements|r=" },
    { 0 },
};

/* --index may also name one of the Pipfile's sources. */
static void
take_option(struct arena *a, struct step *step, const struct given *given)
{
    const enum option_class class = given->option.class;
    if (class == OPTION_OWN || !given->value)
        return;
    if (class == OPTION_FILE && !url_like(given->value))
        PUSH(a, step->files, given->value);
    else if (class != OPTION_FILE && text_starts(given->value, "http"))
        PUSH(a, step->indexes, (struct index_use){ .url = given->value, .class = class });
}

static struct verdict
parse(struct arena *a, struct step *step)
{
    static const struct getopt_style style = { options, .abbreviations = true };

    words_getopt(a, &style, step->args, &step->words); /* pipenv says what is wrong with them */
    step->verb = "";
    if (step->words.operands.n > 0)
        step->verb = step->words.operands.v[0];
    if (!text_among(step->verb, PIPENV_FETCHING_VERBS) || words_flag(&step->words, "help"))
        return step_leave_alone(step);

    step->action = ACTION_INSTALL;
    EACH (given, step->words.options)
        take_option(a, step, given);
    if (text_among(step->verb, "install update upgrade"))
        project_add_operands(a, step);
    return ALLOW;
}

static strv
for_one_user(struct arena *a, const struct typed_step *typed)
{
    return project_command_without(a, typed, PIPENV_SYSTEM_OPTION);
}

const struct grammar pipenv_grammar = {
    .manager = "pipenv", .ecosystem = &pypi_ecosystem, .parse = parse, .for_one_user = for_one_user
};
