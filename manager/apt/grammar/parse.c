/* The command lines of apt and apt-get. */
#include "lib/command/machine.h"
#include "lib/os/trusted.h"
#include "manager/apt/grammar/grammar.h"

#define APT_GET "/usr/bin/apt-get"
#define DPKG_NEEDLESS_OPTIONS "-- --install --unpack --force-depends --skip-same-version"

const struct option_row apt_options[] = {
    { OPTION_KEEP,
      "install-recommends install-suggests fix-broken|f ignore-missing|fix-missing|m download-only|d download "
      "simulate|just-print|dry-run|recon|no-act|s assume-no reinstall purge auto-remove|autoremove upgrade "
      "only-upgrade new-pkgs remove trivial-only mark-auto print-uris ignore-hold allow-downgrades "
      "allow-change-held-packages verbose-versions|V arch-only indep-only only-source list-cleanup "
      "allow-releaseinfo-change allow-releaseinfo-change-origin allow-releaseinfo-change-label "
      "allow-releaseinfo-change-version allow-releaseinfo-change-codename allow-releaseinfo-change-suite "
      "allow-releaseinfo-change-defaultpin error-on|e= target-release|default-release|t= "
      "host-architecture|a= build-profiles|P= option|o=" },
    /* --force-yes once stood for all the --allow options; without it, apt stops where it would have mattered. */
    { OPTION_DROP, "yes|assume-yes|y quiet|silent|q show-progress show-upgraded|u force-yes color list-columns help|h "
                   "version|v update|U" },
    { OPTION_OWN,
      "config-file|c= allow-unauthenticated allow-insecure-repositories allow-remove-essential with-source= "
      "solver= planner= fix-policy compile|build|b diff-only|debian-only dsc-only tar-only snapshot|S= comment= "
      "cli-version= strict-pinning audit format= release-info" },
    { 0 },
};

/* The values of -o that may reach root. A NULL value is a number or a truth value. */
static const struct {
    const char *key, *values;
} settings[] = {
    { "dpkg::options::", "--force-confold --force-confdef --force-confnew --force-confmiss --force-unsafe-io" },
    { "acquire::retries", NULL },
    { "apt::retries", NULL }, /* two common misspellings, which apt ignores */
    { "apt::acquire::retries", NULL },
    { "acquire::check-valid-until", NULL }, /* for old suites and wrong clocks; signatures are still checked */
    { "acquire::check-date", NULL },
    { "acquire::max-futuretime", NULL },
    { "acquire::allowreleaseinfochange", NULL },
    { "acquire::allowreleaseinfochange::suite", NULL },
    { "acquire::queue-mode", "host access" },
    { "acquire::http::timeout", NULL },
    { "acquire::https::timeout", NULL },
    { "acquire::forceipv4", NULL },
    { "acquire::forceipv6", NULL },
    { "acquire::http::pipeline-depth", NULL },
    { "acquire::http::no-cache", NULL },
    { "acquire::languages", "none" },
    { "acquire::gzipindexes", NULL },
    { "acquire::pdiffs", NULL },
    { "acquire::compressiontypes::order::", "gz xz" },
    { "dpkg::lock::timeout", NULL },
    { "dpkg::use-pty", NULL },
    { "dpkg::progress-fancy", NULL },
    { "apt::install-recommends", NULL },
    { "apt::install-suggests", NULL },
    { "apt::get::assume-yes", NULL },
    { "apt::color", NULL },
    { "apt::autoremove::recommendsimportant", NULL },
    { "apt::autoremove::suggestsimportant", NULL },
    { "apt::keep-downloaded-packages", NULL },
    { "apt::get::always-include-phased-updates", NULL },
    { "apt::update::error-mode", "any" },
    { "debug::pkgproblemresolver", NULL },
};

static const struct {
    const char *spellings, *verb;
    enum action action;
} verbs[] = {
    { "install reinstall", "install", ACTION_INSTALL },
    { "upgrade", "upgrade", ACTION_INSTALL },
    { "dist-upgrade full-upgrade", "dist-upgrade", ACTION_INSTALL },
    { "build-dep", "build-dep", ACTION_INSTALL },
    { "remove", "remove", ACTION_REMOVE },
    { "purge", "purge", ACTION_REMOVE },
    { "autoremove auto-remove autopurge", "autoremove", ACTION_REMOVE },
    { "update", "update", ACTION_MAINTAIN },
    { "clean", "clean", ACTION_MAINTAIN },
    { "autoclean auto-clean", "autoclean", ACTION_MAINTAIN },
    { "distclean dist-clean", "distclean", ACTION_MAINTAIN },
    { "check", "check", ACTION_MAINTAIN },
    { "list search show showsrc policy depends rdepends download source changelog indextargets info why why-not moo "
      "help",
      "", ACTION_OTHER },
};

/* 1, 0, or -1 for a word that is no truth value. */
static int
truth(struct arena *a, const char *word)
{
    word = word ? text_lower(a, word) : NULL;
    if (text_among(word, "yes true with on enable 1"))
        return 1;
    return text_among(word, "no false without off disable 0") ? 0 : -1;
}

/* Takes the value that apt would take: REST of the same word, or the next word. Returns whether REST was used up. */
static bool
take_value(struct arena *a, struct given *given, const char *rest, strv args, size_t *at)
{
    const char *next = *at + 1 < args.n && *args.v[*at + 1] != '-' ? args.v[*at + 1] : NULL;
    const char *value = *rest ? rest + (*rest == '=') : next;
    bool level = text_eq(given->option.name, "quiet");
    if (given->option.takes_value)
        given->value = value;
    else if (level ? !text_only(value, TEXT_DIGITS) : truth(a, value) < 0) {
        given->option.unknown |= *rest == '=';
        return false;
    } else if (!level)
        given->negated = !truth(a, value);
    *at += !*rest && value;
    return true;
}

static struct given
long_option(struct arena *a, strv args, size_t *at)
{
    const char *word = args.v[*at], *name = text_lower(a, env_name(a, word + 2)), *dash = strchr(name, '-');
    struct given given = { .typed = word };
    if (strlen(name) < 2 || !option_find(a, apt_options, name, &given.option)) {
        int sense = dash ? truth(a, text_slice(a, name, (size_t)(dash - name))) : -1;
        if (sense < 0 || !option_find(a, apt_options, dash + 1, &given.option) || given.option.takes_value)
            given.option = (struct option_def){ .name = name, .unknown = true };
        given.negated = sense == 0;
    }
    take_value(a, &given, word + strcspn(word, "="), args, at);
    return given;
}

static void
read_words(struct arena *a, strv args, struct words *words)
{
    *words = (struct words){ .options_end = args.n };
    for (size_t at = 0; at < args.n; at++) {
        const char *word = args.v[at];
        if (*word != '-' || !word[1] || at > words->options_end) {
            PUSH(a, words->operands, word);
        } else if (text_eq(word, "--")) {
            words->options_end = at;
        } else if (word[1] == '-') {
            PUSH(a, words->options, long_option(a, args, &at));
        } else {
            for (bool done = false; !done && *++word;) {
                struct given given = { .typed = text_format(a, "-%c", *word) };
                if (!option_find(a, apt_options, given.typed + 1, &given.option))
                    given.option = (struct option_def){ .name = given.typed, .unknown = true };
                done = take_value(a, &given, word + 1, args, &at);
                PUSH(a, words->options, given);
            }
        }
    }
}

bool
apt_setting_allowed(const char *setting)
{
    SCRATCH(scratch);
    struct arena *a = &scratch;
    const char *key = text_lower(a, env_name(a, setting)), *value = text_after(setting + strlen(key), "=");
    for (size_t i = 0; value && i < COUNT(settings); i++)
        if (text_eq(key, settings[i].key))
            return settings[i].values ? text_among(value, settings[i].values)
                                      : truth(a, value) >= 0 || text_only(value + (*value == '-'), TEXT_DIGITS);
    return false;
}

/* Gives each option its final class, and drops those that the canonical argv has anyway. */
static struct verdict
review_options(struct arena *a, struct step *step)
{
    bool recommends = false;
    EACH (given, step->words.options) {
        const char *name = given->option.name;
        if (given->option.takes_value && !given->value)
            return given_refuse(a, given, "needs a value");
        if (given->value && text_eq(name, "option")) {
            given->typed = text_format(a, "-o %s", given->value);
            if (text_eq(given_canonical(a, given), APT_LITERAL_NAMES))
                given->option.class = OPTION_DROP;
            else if (!apt_setting_allowed(given->value))
                given->option.class = OPTION_OWN;
        }
        /* Scripts write --allow-remove-essential where they once wrote --force-yes. Only a removal means it. */
        bool idle = given->negated || (text_eq(name, "allow-remove-essential") && step->action == ACTION_INSTALL);
        if (idle && text_among(name, "allow-*") && given->option.class == OPTION_OWN && !given->option.unknown)
            given->option.class = OPTION_DROP;
        if (text_eq(name, "install-recommends") && given->negated && !recommends && text_eq(step->verb, "install"))
            given->option.class = OPTION_DROP;
        recommends |= text_eq(name, "install-recommends") && !given->negated;
    }
    return words_screen(a, &step->words, step->elevated, &step->kept);
}

static struct verdict
apt_parse(struct arena *a, struct step *step)
{
    read_words(a, step->args, &step->words);
    const char *typed = step->words.operands.n ? step->words.operands.v[0] : "help";
    for (size_t i = 0; i < COUNT(verbs); i++)
        if (text_among(typed, verbs[i].spellings)) {
            step->verb = verbs[i].verb;
            step->action = verbs[i].action;
        }
    if (step->verb &&
        (step->action == ACTION_OTHER || words_flag(&step->words, "help") || words_flag(&step->words, "version"))) {
        step->action = ACTION_OTHER;
        return ALLOW;
    }
    if (!step->verb && !step->may_elevate)
        return ALLOW;
    if (!step->verb)
        return verdict_stop(a, REASON_BAD_OPTION,
                            "Use install, remove, purge, autoremove, update, upgrade, build-dep or clean.",
                            "the gate does not run \"apt %.100s\" as root.", typed);

    step->elevated = step->may_elevate;
    if (text_eq(typed, "reinstall"))
        PUSH(a, step->kept, (struct given){ .option.name = "reinstall" });
    if (text_eq(typed, "autopurge"))
        PUSH(a, step->kept, (struct given){ .option.name = "purge" });
    if (text_eq(typed, "upgrade") && text_eq(text_basename(step->program.v[0]), "apt"))
        PUSH(a, step->kept, (struct given){ .option.name = "new-pkgs" }); /* where apt and apt-get differ */
    struct verdict v = review_options(a, step);
    if (!verdict_stops(v) && step->action == ACTION_MAINTAIN && step->words.operands.n > 1)
        return verdict_stop(a, REASON_BAD_NAME, "Run it without names.", "\"apt %s\" takes no package names.",
                            step->verb);
    for (size_t i = 1; !verdict_stops(v) && i < step->words.operands.n; i++) {
        v = step_add_package(a, step, step->words.operands.v[i]);
        if (!step->elevated)
            v = ALLOW; /* patterns are root's own affair: the hook judges what they come to */
        else if (!verdict_stops(v) && !step->packages.v[step->packages.n - 1].name && !text_eq(step->verb, "install"))
            v = ecosystem_bad_name(a, &apt_ecosystem, step->words.operands.v[i], "a package's name, not a file's");
    }
    return v;
}

/* dpkg's install becomes apt's install of the same files. */
static struct verdict
dpkg_parse(struct arena *a, struct step *step)
{
    if (!step->may_elevate)
        return ALLOW;

    strv args = STRV(a, "install", "--reinstall", "--allow-downgrades");
    const char *refused = NULL;
    EACH (word, step->args) {
        if (**word != '-')
            PUSH(a, args, *word);
        else if (text_among(*word, "--force-confold --force-confdef --force-confnew"))
            PUSH(a, args, text_format(a, "--option=Dpkg::Options::=%s", *word));
        else if (!text_only(*word + 1, "iEG") && !text_among(*word, DPKG_NEEDLESS_OPTIONS))
            refused = *word;
    }
    if (refused)
        return given_refuse(a, &(struct given){ .typed = refused }, "could change what root reads, writes or runs");

    step->args = args;
    struct verdict v = apt_parse(a, step);
    EACH (package, step->packages)
        if (package->name)
            return ecosystem_bad_name(a, &apt_ecosystem, package->typed, "the path of a .deb file");
    return v;
}

static struct verdict
parse(struct arena *a, struct step *step)
{
    if (step->frontend == &dpkg_frontend)
        return dpkg_parse(a, step);
    return apt_parse(a, step);
}

static strv
machine_apt(struct arena *a, const struct step *step, const struct policy *policy)
{
    struct error ignored;
    if (!machine_file(a, step, step->program.v[0], policy) || !trusted_path(a, APT_GET, &ignored))
        return (strv){ 0 };
    return STRV(a, APT_GET);
}

const struct grammar apt_grammar = {
    .manager = "apt",
    .ecosystem = &apt_ecosystem,
    .parse = parse,
    .installs_for_machine = true,
    .order = &apt_order_grammar,
    .machine_program = machine_apt,
    .kept_variables = "ACCEPT_EULA NEEDRESTART_SUSPEND RUNLEVEL UCF_FORCE_CONFFOLD UCF_FORCE_CONFFNEW "
                      "UCF_FORCE_CONFOLD UCF_FORCE_CONFNEW",
    /* They are of no use to a run that never prompts. */
    .dropped_variables = "DEBIAN_FRONTEND DEBIAN_PRIORITY DEBCONF_NONINTERACTIVE_SEEN DEBCONF_NOWARNINGS "
                         "DEBCONF_FRONTEND APT_LISTCHANGES_FRONTEND APT_LISTBUGS_FRONTEND "
                         "APT_KEY_DONT_WARN_ON_DANGEROUS_USAGE NEEDRESTART_MODE",
};
