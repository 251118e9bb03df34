/* dpkg's install becomes apt's install of the same files. */
#include "manager/apt/grammar/grammar.h"
#include "manager/apt/grammar/parse.h"

/* apt's install has no use for these. */
static bool
is_needless(const char *option)
{
    if (text_among(option, "-- --install --unpack --force-depends --skip-same-version"))
        return true;
    return text_only(text_after(option, "-"), "iEG");
}

/* Appends what apt is told instead of WORD. False if it is an option that cannot be passed on. */
static bool
translate(struct arena *a, const char *word, strv *args)
{
    if (!text_starts(word, "-")) {
        PUSH(a, *args, word);
        return true;
    }
    if (text_among(word, "--force-confold --force-confdef --force-confnew")) {
        PUSH(a, *args, text_format(a, "--option=Dpkg::Options::=%s", word));
        return true;
    }
    return is_needless(word);
}

struct verdict
dpkg_parse(struct arena *a, struct step *step)
{
    if (!step->may_elevate)
        return step_leave_alone(step);

    /* dpkg installs a file whichever version is there, and brings nothing that it recommends. */
    strv args = STRV(a, "install", "--no-install-recommends", "--reinstall", "--allow-downgrades");
    const char *refused = NULL;
    EACH (word, step->args)
        if (!translate(a, *word, &args))
            refused = *word;
    if (refused)
        return given_refuse_for_root(a, &(struct given){ .typed = refused });

    step->args = args;
    struct verdict v = apt_parse(a, step);
    /* apt would fetch what dpkg takes for a file's name. */
    EACH (package, step->packages)
        if (package->name)
            return ecosystem_bad_name(a, &apt_ecosystem, package->typed, "the path of a .deb file");
    return v;
}
