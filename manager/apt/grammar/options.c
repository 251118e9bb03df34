/* apt's options, and which of them may reach root. */
#include "manager/apt/grammar/grammar.h"
#include "manager/apt/grammar/parse.h"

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

static void
review_setting(struct arena *a, struct given *given)
{
    given->typed = text_format(a, "-o %s", given->value);
    if (text_eq(given_canonical(a, given), APT_LITERAL_NAMES))
        given->option.class = OPTION_DROP;
    else if (!apt_setting_allowed(given->value))
        given->option.class = OPTION_OWN;
}

/* Is it an --allow option that root may not get, but that allows nothing here? */
static bool
is_idle_permission(const struct step *step, const struct given *given)
{
    const struct option_def *option = &given->option;
    if (option->unknown || option->class != OPTION_OWN || !text_starts(option->name, "allow-"))
        return false;
    if (given->negated)
        return true;
    /* Scripts write --allow-remove-essential where they once wrote --force-yes. Only a removal means it. */
    return text_eq(option->name, "allow-remove-essential") && step->action == ACTION_INSTALL;
}

void
apt_default_to_no_recommends(struct arena *a, struct step *step)
{
    givenv kept = { 0 };
    PUSH(a, kept, (struct given){ .option.name = "install-recommends", .negated = true });

    /* Another one matters only to undo its opposite. */
    bool recommends = false;
    EACH (given, step->kept) {
        bool is_about_them = text_eq(given->option.name, "install-recommends");
        if (is_about_them && !given->negated)
            recommends = true;
        if (recommends || !is_about_them)
            PUSH(a, kept, *given);
    }
    step->kept = kept;
}

struct verdict
apt_review_options(struct arena *a, struct step *step)
{
    EACH (given, step->words.options) {
        if (given->option.takes_value && !given->value)
            return given_refuse(a, given, "needs a value");
        if (given->value && text_eq(given->option.name, "option"))
            review_setting(a, given);
        if (is_idle_permission(step, given))
            given->option.class = OPTION_DROP;
    }
    return words_screen(a, &step->words, step->elevated, &step->kept);
}
