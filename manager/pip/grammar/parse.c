/* pip's command line. */
#include "manager/pip/grammar/grammar.h"

#include "lib/base/url.h"
#include "registry/pypi/holds.h"
#include "registry/pypi/names.h"

const struct option_row pip_options[] = {
    { OPTION_KEEP,
      "upgrade|U upgrade-strategy= force-reinstall ignore-installed|I ignore-requires-python "
      "no-deps|no-dependencies only-deps|only-dependencies pre all-releases= only-final= prefer-binary dry-run "
      "compile no-compile require-hashes no-require-hashes no-warn-script-location no-warn-conflicts verbose|v "
      "retries= resume-retries= uploaded-prior-to= no-index no-color no-build-isolation" },
    { OPTION_DROP,
      "quiet|q no-input yes|y no-cache-dir cache-dir= disable-pip-version-check no-python-version-warning "
      "break-system-packages root-user-action= progress-bar= isolated no-user no-clean exists-action= "
      "use-pep517 no-use-pep517 check-build-dependencies use-feature= use-deprecated= "
      "only-binary= no-binary= trusted-host= timeout|default-timeout= refresh-package= no-proxy-env help|h version|V" },
    { OPTION_OWN,
      "target|t= root= prefix= user src|source|source-dir|source-directory= python= log|log-file|local-log= "
      "report= platform= python-version= implementation= abi= config-settings|C= install-option= "
      "global-option= build-option= proxy= cert= client-cert= keyring-provider= debug group= "
      "require-virtualenv|require-venv requirements-from-script= build-constraint= no-verify output|o= "
      "dest|destination-dir|destination-directory|d= wheel-dir|w=" },
    { OPTION_INDEX, "index-url|pypi-url|i=" },
    { OPTION_MORE_INDEX, "extra-index-url=" },
    { OPTION_LINKS, "find-links|f=" },
    { OPTION_FILE, "requirement|r=" },
    { OPTION_CONSTRAINT, "constraint|c=" },
    { OPTION_EDITABLE, "editable|e=" },
    { 0 },
};

/* Abbreviations that pip takes, or once took, though the table of all versions and verbs has two options for them. */
static const struct {
    const char *spellings, *option;
} shortenings[] = {
    { "--requirem --requireme --requiremen", "--requirement" },
    { "--upg --upgr --upgra --upgrad", "--upgrade" },
    { "--de --des", "--dest" },
};

/* "--only-binary" and "--no-binary" each undo the other; ":none:" empties a list. */
static void
take_format(struct arena *a, struct step *step, const struct given *given)
{
    bool source = text_eq(given->option.name, "no-binary");
    strv names = text_split(a, given->value, ",");
    EACH (name, names) {
        const char *normal = text_eq(*name, ":all:") ? *name : pypi_ecosystem.name_normal(a, *name);
        if (text_eq(*name, source ? ":none:" : ":all:"))
            step->builds = (strv){ 0 };
        if (text_eq(*name, source ? ":all:" : ":none:")) {
            step->binaries_only = (strv){ 0 };
            strv_add_once(a, &step->builds, ":all:");
        } else if (!text_eq(*name, ":none:")) {
            strv_add_once(a, source ? &step->builds : &step->binaries_only, normal);
        }
    }
}

struct verdict
pip_take_option(struct arena *a, struct step *step, const struct given *given, const char *where)
{
    enum option_class class = given->option.class;
    const char *value = given->value;
    step->no_index |= text_eq(given->option.name, "no-index");
    if (!value)
        return ALLOW;
    if (class == OPTION_PACKAGE || class == OPTION_EDITABLE) {
        bool located = class == OPTION_PACKAGE || strpbrk(value, "/:") || *value == '.';
        struct verdict v = step_add_package(a, step, located ? value : text_format(a, "./%s", value));
        if (verdict_stops(v))
            return v;
        struct package *added = &step->packages.v[step->packages.n - 1];
        added->editable = class == OPTION_EDITABLE;
        added->listed = where != NULL;
        if (added->editable && added->origin == ORIGIN_REGISTRY)
            return ecosystem_bad_name(a, &pypi_ecosystem, value, "a folder or a repository after -e");
        return ALLOW;
    }
    bool file = class == OPTION_FILE || class == OPTION_CONSTRAINT;
    if (file && url_like(value) && !text_starts(value, "file:"))
        return verdict_stop(a, REASON_FOREIGN_SOURCE, "Download the file first, and give its path.",
                            "the requirements at %s cannot be judged before pip reads them.", value);
    if (file)
        PUSH(a, *(class == OPTION_FILE ? &step->files : &step->constraints),
             text_or(text_after(value, "file://"), value));
    else if (class == OPTION_INDEX || class == OPTION_MORE_INDEX || class == OPTION_LINKS)
        PUSH(a, step->indexes, (struct index_use){ .url = value, .class = class, .where = where });
    else if (step->may_elevate && text_among(given->option.name, "no-binary only-binary") &&
             step->grammar == &pip_grammar)
        take_format(a, step, given);
    return ALLOW;
}

bool
pip_is_personal(const struct step *step)
{
    EACH (package, step->packages)
        if (package->origin == ORIGIN_FOLDER)
            return true;
    return words_flag(&step->words, "user");
}

static strv
lengthened(struct arena *a, strv args)
{
    strv all = strv_from(a, args, 0);
    EACH (word, all)
        for (size_t i = 0; i < COUNT(shortenings); i++)
            if (text_among(env_name(a, *word), shortenings[i].spellings))
                *word = text_format(a, "%s%s", shortenings[i].option, *word + strcspn(*word, "="));
    return all;
}

/* After the verb, pip takes --version and goes on. */
static bool
asks_version(struct arena *a, strv args)
{
    struct words before;
    words_getopt(a, &(struct getopt_style){ pip_options, true, words_at_operand }, args, &before);
    return words_flag(&before, "version");
}

static struct verdict
pip_parse(struct arena *a, struct step *step)
{
    static const struct getopt_style style = { pip_options, .abbreviations = true };
    struct verdict v = words_getopt(a, &style, lengthened(a, step->args), &step->words);
    step->verb = step->words.operands.n ? step->words.operands.v[0] : "";
    bool removes = text_eq(step->verb, "uninstall");
    if ((!removes && !text_among(step->verb, "install download wheel lock")) || words_flag(&step->words, "help") ||
        asks_version(a, step->args) || (removes && !step->may_elevate))
        return ALLOW;

    step->action = removes ? ACTION_REMOVE : ACTION_INSTALL;
    EACH (given, step->words.options) {
        if (!verdict_stops(v) && given->option.unknown)
            v = given_refuse(a, given, "is not one of pip's");
        if (!verdict_stops(v))
            v = pip_take_option(a, step, given, NULL);
    }
    for (size_t i = 1; !verdict_stops(v) && i < step->words.operands.n; i++)
        v = step_add_package(a, step, step->words.operands.v[i]);
    step->elevated = step->may_elevate && text_among(step->verb, "install uninstall") && !pip_is_personal(step);
    if (!step->elevated)
        step->builds = (strv){ 0 };
    return verdict_stops(v) ? v : words_screen(a, &step->words, step->elevated, &step->kept);
}

static verdictv
typed_build_holds(struct arena *a, const struct step *step, const struct policy *policy)
{
    const struct patterns *listed = &policy_section(policy, &pypi_ecosystem)->build;
    verdictv holds = { 0 };
    EACH (package, step->packages) {
        if (!package->name || !step_builds(step, package->name))
            continue;
        if (!patterns_match(listed, package->name, PATTERN_ANY_VERSION, false))
            verdicts_add(a, &holds, pypi_build_hold(a, package->name, NULL, "is to be built from source"));
    }
    return holds;
}

const struct grammar pip_grammar = {
    .manager = "pip",
    .ecosystem = &pypi_ecosystem,
    .parse = pip_parse,
    .offline_holds = typed_build_holds,
    .order = &pip_order_grammar,
    .machine_program = pip_machine_program,
    .kept_variables = "PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED",
    .dropped_variables = "PIP_BREAK_SYSTEM_PACKAGES PIP_ROOT_USER_ACTION PIP_NO_CACHE_DIR "
                         "PIP_DISABLE_PIP_VERSION_CHECK PIP_NO_INPUT PIP_DEFAULT_TIMEOUT PIP_PROGRESS_BAR",
};
