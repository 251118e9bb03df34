/* The command lines of uv and uvx. */
#include "manager/pip/grammar/grammar.h"
#include "manager/uv/grammar/grammar.h"
#include "registry/pypi/names.h"

const struct option_row uv_options[] = {
    { OPTION_OWN,
      "cache-dir= color= allow-insecure-host|trusted-host= directory= project= config-file= python|p= "
      "python-preference= python-version= python-platform= extra= no-extra= group= no-group= only-group= cert= "
      "target|t= prefix= output-format= index-strategy= keyring-provider= upgrade-package|P= upgrade-group= "
      "resolution= prerelease= prerelease-package= fork-strategy= exclude-newer= exclude-newer-package= "
      "no-sources-package= reinstall-package= link-mode= config-setting|config-settings|C= "
      "config-settings-package|config-setting-package= no-build-isolation-package= refresh-package= "
      "no-editable-package= excludes= output-file|out-dir|o= format= annotation-style= custom-compile-command= "
      "no-emit-package= marker= optional= bounds= rev= tag= branch= package= no-install-package= "
      "only-install-package= no-build-package= no-binary-package= only-binary= env-file= prompt= prune= "
      "with-executables-from= torch-backend= preview-features= depth|d= bump= "
      "build-constraints|build-constraint|b= help|h version|V quiet|q verbose|v no-cache|n upgrade|U" },
    { OPTION_INDEX, "index-url|i= default-index=" },
    { OPTION_MORE_INDEX, "extra-index-url= index=" },
    { OPTION_LINKS, "find-links|f=" },
    { OPTION_FILE, "requirements|requirement|r= with-requirements=" },
    { OPTION_CONSTRAINT, "constraints|constraint|c= overrides|override=" },
    { OPTION_PACKAGE, "with|w= from=" },
    { OPTION_EDITABLE, "with-editable=" },
    { 0 },
};

/* Options that mean different things to different verbs. */
static const struct {
    const char *verbs;
    struct option_row row;
} variants[] = {
    { "pip", { OPTION_EDITABLE, "editable|e=" } },
    { "pip", { OPTION_OWN, "no-binary=" } },
    { "add remove sync lock export tree", { OPTION_OWN, "script= marker|m=" } },
    { "run", { OPTION_OWN, "module|m script|s" } },
    { "venv", { OPTION_OWN, "clear|c" } },
};

/* OPERANDS says which of the verb's operands name packages: 'a'll, the 'f'irst, all as 'r'equirement files, or '-'. */
static const struct {
    const char *verb;
    enum action action;
    char operands;
} verbs[] = {
    { "pip install", ACTION_INSTALL, 'a' },  { "pip sync", ACTION_INSTALL, 'r' },
    { "pip compile", ACTION_INSTALL, '-' },  { "tool install", ACTION_INSTALL, 'f' },
    { "tool upgrade", ACTION_INSTALL, '-' }, { "tool update", ACTION_INSTALL, '-' },
    { "tool run", ACTION_EXECUTE, 'f' },     { "tool uvx", ACTION_EXECUTE, 'f' },
    { "run", ACTION_EXECUTE, '-' },          { "add", ACTION_INSTALL, 'a' },
    { "remove", ACTION_INSTALL, '-' },       { "sync", ACTION_INSTALL, '-' },
    { "lock", ACTION_INSTALL, '-' },         { "export", ACTION_INSTALL, '-' },
    { "tree", ACTION_INSTALL, '-' },         { "build", ACTION_INSTALL, '-' },
    { "venv", ACTION_INSTALL, '-' },
};

static size_t
verb_length(const struct words *words)
{
    return words->operands.n && text_among(words->operands.v[0], "pip tool") ? 2 : 1;
}

static bool
at_command(const struct words *words)
{
    size_t n = verb_length(words);
    return words->operands.n > n && text_among(words->operands.v[n - 1], "run uvx");
}

static struct verdict
read_words(struct arena *a, strv args, struct words *words)
{
    struct verdict v =
        words_getopt(a, &(struct getopt_style){ uv_options, .ends_options = words_at_operand }, args, words);
    if (verdict_stops(v) || !words->operands.n)
        return v;
    VEC(struct option_row) table = { 0 };
    for (size_t i = 0; i < COUNT(variants); i++)
        if (text_among(words->operands.v[0], variants[i].verbs))
            PUSH(a, table, variants[i].row);
    for (const struct option_row *row = uv_options; row->options; row++)
        PUSH(a, table, *row);
    return words_getopt(a, &(struct getopt_style){ table.v, .ends_options = at_command }, args, words);
}

/* A tool is named as "ruff", "ruff@0.5" or "ruff@latest". */
static const char *
tool_requirement(struct arena *a, const char *text)
{
    const char *at = strchr(text, '@');
    if (!at || strpbrk(text, ":/"))
        return text;
    return text_format(a, "%.*s%s%s", (int)(at - text), text,
                       text_eq(at, "@latest") ? "" : "==", text_eq(at, "@latest") ? "" : at + 1);
}

static struct verdict
take_option(struct arena *a, struct step *step, struct given given)
{
    if (given.value && text_among(given.option.name, "index default-index") &&
        strcspn(given.value, "=") < strcspn(given.value, ":/"))
        given.value = strchr(given.value, '=') + 1; /* name=url */
    if (given.value && text_eq(given.option.name, "from"))
        given.value = tool_requirement(a, given.value);
    if (given.option.class != OPTION_PACKAGE || !given.value || strpbrk(given.value, "<>=![:"))
        return pip_take_option(a, step, &given, NULL);
    struct verdict v = ALLOW;
    strv names = text_split(a, given.value, ",");
    EACH (name, names)
        v = verdict_stops(v) ? v : step_add_package(a, step, *name);
    return v;
}

/* Only pip runs as root, so `sudo uv pip install --system` becomes pip's install. */
static struct verdict
as_pip(struct arena *a, struct step *step)
{
    strv args = STRV(a, "install");
    strv renamed = STRV(a, "requirements=requirement", "constraints=constraint", "reinstall=force-reinstall",
                        "default-index=index-url", "index=extra-index-url");
    EACH (each, step->words.options) {
        struct given given = *each;
        given.option.name = text_or(env_get(renamed, given.option.name), given.option.name);
        if (!text_among(given.option.name, "system no-cache no-progress compile-bytecode link-mode native-tls "
                                           "system-certs no-config no-build refresh color"))
            PUSH(a, args, given_canonical(a, &given));
    }
    PUSH(a, args, "--");
    strv_extend(a, &args, strv_from(a, step->words.operands, 2));
    step->grammar = &pip_grammar;
    step->frontend = &pip_frontend;
    step->program = STRV(a, "python3", "-m", "pip");
    step->args = args;
    return pip_grammar.parse(a, step);
}

static struct verdict
uv_parse(struct arena *a, struct step *step)
{
    struct words *words = &step->words;
    strv args = step->frontend == &uvx_frontend ? STRV(a, "tool", "run") : (strv){ 0 };
    size_t implied = args.n;
    strv_extend(a, &args, step->args);
    struct verdict v = read_words(a, args, words);
    words->options_end -= implied;
    size_t n = verb_length(words), row = 0;
    step->verb = strv_join(a, (strv){ words->operands.v, words->operands.n < n ? 0 : n, 0 }, " ");
    while (row < COUNT(verbs) && !text_eq(step->verb, verbs[row].verb))
        row++;
    if (row == COUNT(verbs) || words_flag(words, "help version") ||
        (text_eq(step->verb, "venv") && !words_flag(words, "seed")))
        return ALLOW;
    if (step->may_elevate && text_eq(step->verb, "pip install") && words_flag(words, "system") && !verdict_stops(v))
        return as_pip(a, step);

    step->action = verbs[row].action;
    EACH (given, words->options)
        v = verdict_stops(v) ? v : take_option(a, step, *given);
    for (size_t i = n; i < words->operands.n && !verdict_stops(v); i++) {
        const char *operand = words->operands.v[i];
        if (verbs[row].operands == 'r')
            PUSH(a, step->files, operand);
        else if (verbs[row].operands == 'a')
            v = step_add_package(a, step, operand);
        else if (verbs[row].operands == 'f' && i == n && !words_last(words, "from") &&
                 !text_among(operand, "python python@* python3* pypy"))
            v = step_add_package(a, step, tool_requirement(a, operand));
    }
    return v;
}

const struct grammar uv_grammar = { .manager = "uv", .ecosystem = &pypi_ecosystem, .parse = uv_parse };
