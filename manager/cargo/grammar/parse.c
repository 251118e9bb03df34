#include "lib/command/verb.h"
#include "manager/cargo/grammar/grammar.h"
#include "registry/crates/names.h"
#include "registry/crates/version.h"

/* Every option with a value is here, so that no value is taken for an operand. Any other is read as a flag. */
static const struct option_row options[] = {
    { OPTION_OWN, "help|h locked frozen offline list no-deps ignore-rust-version quiet|q "
                  "config= color= explain= C= Z= manifest-path= lockfile-path= registry= index= git= branch= tag= rev= "
                  "path= base= root= rename= features|F= jobs|j= profile= target= target-dir= message-format= "
                  "precise= exclude= token= sync|s= artifact-dir= package|p= bin= example= invert|i= edges|e=" },
    { 0 },
};

static const struct option_row install_options[] = {
    { OPTION_OWN, "version|vers=" },
    { 0 },
};

enum cargo_kind
cargo_kind_of(const char *verb)
{
    static const struct {
        const char *verbs;
        enum cargo_kind kind;
    } kinds[] = {
        { CARGO_IDLE_VERBS, CARGO_IDLE },
        { "bench build check clean doc fetch fix metadata package publish run rustc rustdoc test tree vendor",
          CARGO_USES },
        { "add generate-lockfile remove update", CARGO_EDITS },
        { "install", CARGO_INSTALLS },
        { "binstall install-update quickinstall", CARGO_UNJUDGED },
    };

    for (size_t i = 0; i < COUNT(kinds); i++)
        if (text_among(verb, kinds[i].verbs))
            return kinds[i].kind;

    /* A package in one file has its lockfile in cargo's cache. */
    if (text_ends(verb, ".rs") || strchr(verb, '/'))
        return CARGO_UNJUDGED;
    return CARGO_OTHER;
}

strv
cargo_toolchain(struct arena *a, const struct step *step)
{
    if (step->args.n > 0 && text_starts(step->args.v[0], "+"))
        return STRV(a, step->args.v[0]);
    return strv_of(a, NULL);
}

size_t
cargo_verb_position(struct arena *a, const struct step *step)
{
    const struct getopt_style style = { options, .ends_options = words_at_operand };
    size_t start = cargo_toolchain(a, step).n;
    struct words words;
    if (verdict_stops(words_getopt(a, &style, strv_from(a, step->args, start), &words)))
        return step->args.n;
    return step->args.n - words.operands.n;
}

strv
cargo_option_words(struct arena *a, const struct step *step, const char *name)
{
    const char *spelling = text_format(a, "%s%s", strlen(name) == 1 ? "-" : "--", name);
    strv words = { 0 };
    EACH (given, step->words.options)
        if (text_eq(given->option.name, name) && given->value)
            strv_extend(a, &words, STRV(a, spelling, given->value));
    return words;
}

struct package
cargo_git_package(struct arena *a, const char *name, const char *url, const char *ref)
{
    const char *source = text_format(a, "git+%s", url);
    if (ref)
        source = text_format(a, "%s#%s", source, ref);

    struct package package = { .typed = source, .range = "", .origin = ORIGIN_GIT, .source = source };
    if (crates_ecosystem.name_valid(name))
        package.name = crates_ecosystem.name_normal(a, name);
    return package;
}

/* From its first operand on, the words are the program's. */
static bool
at_programs_arguments(const struct words *words)
{
    return words->operands.n > 1 && text_eq(words->operands.v[0], "run");
}

static struct verdict
read_words(struct arena *a, struct step *step)
{
    const struct option_row *table = options;
    if (text_eq(step->verb, "install"))
        table = option_tables_join(a, table, install_options);

    const struct getopt_style style = { table, .ends_options = at_programs_arguments };
    size_t start = cargo_toolchain(a, step).n;
    struct verdict v = words_getopt(a, &style, strv_from(a, step->args, start), &step->words);
    step->words.options_end += start;
    return v;
}

/* cargo then lists its unstable flags and succeeds, whatever follows. */
static bool
starts_with_flag_help(strv args)
{
    size_t at = 0;
    if (text_starts(args.v[0], "+"))
        at++;
    if (at + 1 >= args.n)
        return false;
    return text_eq(args.v[at], "-Zhelp") || (text_eq(args.v[at], "-Z") && text_eq(args.v[at + 1], "help"));
}

static bool
fetches_nothing(const struct step *step)
{
    if (starts_with_flag_help(step->args))
        return true;
    if (cargo_kind_of(step->verb) == CARGO_IDLE)
        return true;
    if (text_eq(step->verb, "clean") && !command_has(step->args, CARGO_CLEAN_RESOLVES))
        return true;
    if (text_eq(step->verb, "metadata") && words_flag(&step->words, "no-deps"))
        return true;
    if (text_eq(step->verb, "install") && words_flag(&step->words, "list"))
        return true;

    /* What an alias stands for may end in "--", so that the option is its program's. */
    if (cargo_kind_of(step->verb) == CARGO_OTHER)
        return false;
    return words_flag(&step->words, "help") && command_has(step->args, "-h --help");
}

/* To `cargo install`, a whole version is a pin. */
static const char *
installs_spec(struct arena *a, const struct step *step, const char *operand)
{
    size_t name_len = strcspn(operand, "@");
    const char *version = text_or(text_after(operand + name_len, "@"), words_value(&step->words, "version"));
    if (!version)
        return operand;
    const char *joint = crates_version_valid(version) ? "@=" : "@";
    return text_format(a, "%.*s%s%s", (int)name_len, operand, joint, version);
}

static struct verdict
add_packages(struct arena *a, struct step *step)
{
    const struct words *words = &step->words;
    const char *repository = words_value(words, "git");
    if (repository)
        PUSH(a, step->packages, cargo_git_package(a, NULL, repository, words_value(words, "branch tag rev")));
    if (repository || words_last(words, "path"))
        return ALLOW;

    strv operands = strv_from(a, words->operands, 1);
    EACH (operand, operands) {
        const char *spec = *operand;
        if (text_eq(step->verb, "install"))
            spec = installs_spec(a, step, spec);

        struct verdict v = step_add_package(a, step, spec);
        if (verdict_stops(v))
            return v;
    }
    return ALLOW;
}

static struct verdict
cargo_parse(struct arena *a, struct step *step)
{
    size_t position = cargo_verb_position(a, step);
    if (position == step->args.n)
        return step_leave_alone(step);

    step->verb = step->args.v[position];
    step->action = ACTION_EXECUTE;
    struct verdict v = read_words(a, step);
    if (fetches_nothing(step))
        return step_leave_alone(step);

    /* Whatever the rest of its words are, such a command is kept to a lockfile that has been judged. */
    enum cargo_kind kind = cargo_kind_of(step->verb);
    if (kind != CARGO_EDITS && kind != CARGO_INSTALLS)
        return ALLOW;

    step->action = text_eq(step->verb, "remove") ? ACTION_REMOVE : ACTION_INSTALL;
    if (verdict_stops(v) || !text_among(step->verb, "add install"))
        return v;
    return add_packages(a, step);
}

/* Without --root, cargo installs into the user's own home. */
static strv
for_one_user(struct arena *a, const struct typed_step *typed)
{
    strv words = strv_from(a, typed->program, 0);
    for (size_t i = 0; i < typed->args.n; i++) {
        if (text_eq(typed->args.v[i], "--root"))
            i++;
        else if (!text_starts(typed->args.v[i], "--root="))
            PUSH(a, words, typed->args.v[i]);
    }
    return words;
}

const struct grammar cargo_grammar = {
    .manager = "cargo",
    .ecosystem = &crates_ecosystem,
    .parse = cargo_parse,
    .for_one_user = for_one_user,
};
