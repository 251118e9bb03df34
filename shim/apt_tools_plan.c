/* apt_plan(), from apt's programs. */
#include "shim/apt_tools.h"

/* What apt has under one name, on any architecture. */
struct offer {
    bool exists; /* if only as a virtual package */
    bool has_candidate;
    strv versions;
};

static struct offer
offer_of(struct arena *a, apt_versionv all, const char *name)
{
    struct offer offer = { 0 };
    EACH (v, all) {
        if (!text_eq(v->name, name))
            continue;
        offer.exists = true;
        if (v->candidate)
            offer.has_candidate = true;
        if (v->version)
            strv_add_once(a, &offer.versions, v->version);
    }
    return offer;
}

/* Always false. */
static bool
report_unknown(struct arena *a, const char *typed, const char *problem, strv choices,
               const struct apt_listener *listener)
{
    strv_sort(choices);
    listener->unknown(listener->context, typed, problem, strv_join(a, choices, ", "));
    return false;
}

/* TYPED has a release, or a pattern of versions. */
static bool
apt_finds_version(struct arena *a, const char *typed)
{
    /* apt-get would take these for "remove" and "install". */
    if (text_ends(typed, "-") || text_ends(typed, "+"))
        return false;
    const char *output;
    if (tools_ask(a, STRV(a, TOOLS_APT_CACHE, "show"), STRV(a, typed), &output) != 0)
        return false;
    return strstr(output, "Package: ") != NULL;
}

static bool
has_one_provider(struct arena *a, const char *typed, const struct apt_listener *listener)
{
    const char *output;
    tools_ask(a, STRV(a, TOOLS_APT_CACHE, "showpkg"), STRV(a, tools_up_to(a, typed, APT_CHOICE_MARKS)), &output);

    strv providers = { 0 };
    strv lines = text_lines(a, tools_past(output, "\nReverse Provides: \n"));
    EACH (line, lines)
        if (strstr(*line, " ("))
            strv_add_once(a, &providers, tools_up_to(a, *line, ": "));

    if (providers.n == 0)
        return report_unknown(a, typed, APT_PROBLEM_MISSING, providers, listener);
    if (providers.n > 1)
        return report_unknown(a, typed, APT_PROBLEM_VIRTUAL, providers, listener);
    return true;
}

/* Tells the listener if TYPED is not the literal name of something that can be installed, or removed. */
static bool
is_literal(struct arena *a, apt_versionv all, const char *typed, bool removing, const struct apt_listener *listener)
{
    const struct offer offer = offer_of(a, all, tools_up_to(a, typed, ":" APT_CHOICE_MARKS));
    if (!offer.exists)
        return report_unknown(a, typed, APT_PROBLEM_MISSING, (strv){ 0 }, listener);
    if (removing)
        return true;

    const char *mark = strpbrk(typed, APT_CHOICE_MARKS);
    if (!mark && offer.has_candidate)
        return true;
    if (!mark || offer.versions.n == 0)
        return has_one_provider(a, typed, listener);

    if (strv_has(offer.versions, mark + 1) || apt_finds_version(a, typed))
        return true;
    return report_unknown(a, typed, APT_PROBLEM_VERSION, offer.versions, listener);
}

static bool
keep_literal(struct arena *a, strv typed, bool removing, strv *literal, const struct apt_listener *listener)
{
    strv packages = { 0 };
    EACH (name, typed)
        PUSH(a, packages, tools_up_to(a, *name, APT_CHOICE_MARKS));
    apt_versionv all;
    if (!tools_look_up(a, packages, (strv){ 0 }, &all, listener))
        return false;

    EACH (name, typed)
        if (is_literal(a, all, *name, removing, listener))
            PUSH(a, *literal, *name);
    return true;
}

/* Makes apt_describe()'s items of "Inst NAME [OLD] (NEW ...)" and "Remv NAME [OLD]". */
static strv
read_simulation(struct arena *a, const char *output)
{
    strv items = strv_of(a, NULL);
    strv lines = text_lines(a, output);
    EACH (line, lines) {
        const char *removed = text_or(text_after(*line, "Remv "), text_after(*line, "Purg "));
        const char *installed = text_after(*line, "Inst ");
        const char *version = tools_past(*line, "(");
        if (removed)
            PUSH(a, items, text_format(a, APT_MARK_REMOVE "%s", tools_up_to(a, removed, " ")));
        else if (installed && version)
            PUSH(a, items, text_format(a, "%s=%s", tools_up_to(a, installed, " "), tools_up_to(a, version, " ")));
    }
    return items;
}

/* What apt-get lists under that heading in OUTPUT, with "|" between alternatives. */
static strv
read_recommended(struct arena *a, const char *output)
{
    strv words = { 0 };
    strv lines = text_lines(a, tools_past(output, "Recommended packages:\n"));
    for (size_t i = 0; i < lines.n && text_starts(lines.v[i], " "); i++)
        strv_extend(a, &words, text_split(a, lines.v[i], " "));
    return words;
}

/* Of each set of alternatives, the first that can be installed. */
static bool
report_left_out(struct arena *a, const char *output, const struct apt_listener *listener)
{
    const strv words = read_recommended(a, output);
    strv names = { 0 };
    EACH (word, words)
        if (!text_eq(*word, "|"))
            PUSH(a, names, *word);
    apt_versionv all;
    if (!tools_look_up(a, names, (strv){ 0 }, &all, listener))
        return false;

    bool reported = false;
    for (size_t i = 0; i < words.n; i++) {
        if (text_eq(words.v[i], "|"))
            continue;
        if (i > 0 && !text_eq(words.v[i - 1], "|"))
            reported = false;
        if (!reported && offer_of(a, all, tools_up_to(a, words.v[i], ":")).has_candidate) {
            listener->left_out(listener->context, words.v[i]);
            reported = true;
        }
    }
    return true;
}

bool
apt_plan(const char *verb, const char *const *names, const struct apt_listener *listener)
{
    SCRATCH(scratch);
    struct arena *a = &scratch;
    const bool removing = text_among(verb, "remove purge autoremove");
    strv literal = { 0 };
    if (!keep_literal(a, strv_of(a, names), removing, &literal, listener))
        return false;

    /* Without a solution nothing is listed: apt-get then says why, and the hook judges whatever it does. */
    const char *output;
    if (tools_ask(a, STRV(a, TOOLS_APT_GET, "--simulate", "--allow-remove-essential", verb), literal, &output) < 0)
        return tools_fail(a, listener, output);
    strv items = read_simulation(a, output);
    if (!report_left_out(a, output, listener))
        return false;

    /* Newer versions of apt refuse to remove an essential package before they list anything. */
    bool refused = items.n == 0 && strstr(output, "E: ");
    if (removing && refused)
        EACH (name, literal)
            PUSH(a, items, text_format(a, APT_MARK_REMOVE "%s", *name));
    return apt_describe(items.v, listener);
}
