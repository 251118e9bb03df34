/* The command lines of npm and npx. */
#include "manager/npm/grammar/grammar.h"
#include "registry/npm/names.h"

/* Every verb, as an abbreviation must be told from all of them. The first spelling is the canonical one. */
static const struct {
    enum action action;
    const char *spellings;
} verbs[] = {
    { ACTION_INSTALL, "install add i in ins inst insta instal isnt isnta isntal isntall" },
    { ACTION_INSTALL, "ci clean-install ic install-clean isntall-clean" },
    { ACTION_INSTALL, "update u up upgrade udpate" },
    { ACTION_INSTALL, "dedupe ddp" },
    { ACTION_INSTALL, "prune" },
    { ACTION_INSTALL, "rebuild rb" },
    { ACTION_INSTALL, "link ln" },
    { ACTION_INSTALL, "audit" },
    { ACTION_INSTALL, "install-test it" },
    { ACTION_INSTALL, "install-ci-test cit clean-install-test sit" },
    { ACTION_REMOVE, "uninstall unlink remove rm r un" },
    { ACTION_EXECUTE, "exec x" },
    { ACTION_EXECUTE, "init create innit" },
    { ACTION_OTHER,
      "other access adduser add-user approve-scripts author bugs c cache completion config deny-scripts deprecate "
      "diff dist-tag dist-tags docs doctor edit explain explore find find-dupes fund get help help-search hlep "
      "home info install-scripts issues la list ll login logout ls ogr org outdated owner pack ping pkg prefix "
      "profile publish query repo restart root rum run run-script s sbom se search set show shrinkwrap stage "
      "star stars start stop t team test token trust tst undeprecate unpublish unstar urn v verison version "
      "view whoami why" },
};

static void
read_verb(struct arena *a, struct step *step, const char *typed)
{
    struct buf dashed = { .arena = a }; /* npm reads installTest as install-test */
    for (; *typed; typed++)
        buf_puts(&dashed, strchr(TEXT_UPPER, *typed) ? text_format(a, "-%c", *typed | 0x20) : text_slice(a, typed, 1));
    size_t found = COUNT(verbs) - 1, prefixes = 0;
    bool exact = false;
    for (size_t i = 0; i < COUNT(verbs) && !exact; i++) {
        strv spellings = text_split(a, verbs[i].spellings, " ");
        exact = strv_has(spellings, buf_text(&dashed));
        EACH (spelling, spellings)
            if (text_starts(*spelling, buf_text(&dashed))) {
                found = i;
                prefixes++;
            }
    }
    if (!exact && prefixes != 1)
        found = COUNT(verbs) - 1;
    step->action = verbs[found].action;
    step->verb = text_slice(a, verbs[found].spellings, strcspn(verbs[found].spellings, " "));
}

/* `npm init foo` runs create-foo, and `npm init @a/foo` runs @a/create-foo. */
static const char *
initializer(struct arena *a, const char *name)
{
    if (*name != '@')
        return strpbrk(name, "/:") ? name : text_format(a, "create-%s", name);
    int scope = 1 + (int)strcspn(name + 1, "/@");
    return text_format(a, "%.*s/create%s%s", scope, name, name[scope] == '/' ? "-" : "",
                       name + scope + (name[scope] == '/'));
}

static strv
specifiers(struct arena *a, const struct step *step, strv operands)
{
    strv specs = { 0 };
    if (step->action != ACTION_EXECUTE)
        return text_among(step->verb, "install install-test") || step->elevated ? operands : specs;
    EACH (given, step->words.options)
        if (given->option.class == OPTION_PACKAGE && given->value)
            PUSH(a, specs, given->value);
    if (!specs.n && operands.n)
        PUSH(a, specs, text_eq(step->verb, "init") ? initializer(a, operands.v[0]) : operands.v[0]);
    return specs;
}

static void
review_options(struct arena *a, struct step *step)
{
    EACH (given, step->words.options) {
        const char *name = given->option.name;
        if (*name == '@' && text_ends(name, ":registry"))
            given->option = (struct option_def){ name, OPTION_INDEX, true, false };
        if (given->option.class == OPTION_INDEX)
            PUSH(a, step->indexes,
                 (struct index_use){ .url = text_or(given->value, ""),
                                     .class = OPTION_INDEX,
                                     .scope = *name == '@' ? text_slice(a, name, strcspn(name, ":")) : NULL });
        if (given->option.class == OPTION_PACKAGE || (text_eq(name, "ignore-scripts") && given->negated))
            given->option.class = step->elevated ? OPTION_OWN : given->option.class;
        if (text_eq(name, "global") || (given->option.takes_value && !given->value))
            given->option.class = given->option.class == OPTION_KEEP ? OPTION_DROP : given->option.class;
    }
}

static struct verdict
npm_parse(struct arena *a, struct step *step)
{
    struct words *words = &step->words;
    bool npx = step->frontend == &npx_frontend;
    npm_words(a, step->args, npx, words);
    read_verb(a, step, npx ? "exec" : words->operands.n ? words->operands.v[0] : "help");
    strv operands = strv_from(a, words->operands, !npx);
    if (words_flag(words, "usage") || words_flag(words, "version") || words_flag(words, "versions") ||
        (text_eq(step->verb, "audit") && !strv_has(operands, "fix")) || (text_eq(step->verb, "init") && !operands.n))
        step->action = ACTION_OTHER;
    if (step->action == ACTION_OTHER)
        return ALLOW;

    bool global = words_flag(words, "global") || text_eq(words_value(words, "location"), "global");
    step->elevated = step->may_elevate && global && text_among(step->verb, "install update uninstall");
    review_options(a, step);
    struct verdict v = words_screen(a, words, step->elevated, &step->kept);
    strv specs = specifiers(a, step, operands);
    if (!specs.n && step->elevated && text_eq(step->verb, "install"))
        PUSH(a, specs, "."); /* as npm has it */
    EACH (spec, specs)
        if (!verdict_stops(v))
            v = step_add_package(a, step, *spec);
    return v;
}

const struct grammar npm_grammar = {
    .manager = "npm",
    .ecosystem = &npm_ecosystem,
    .parse = npm_parse,
    .order = &npm_order_grammar,
    .machine_program = npm_machine_program,
    .kept_variables = "NODE_ENV",
};
