/*
 * shim/apt.h without libapt-pkg, from what apt-get, apt-cache and dpkg-query print. It is slower, and works with any
 * version of apt. Those programs read a word as a pattern if they can, so an answer counts only under the very name.
 */
#include "lib/os/spawn.h"
#include "shim/apt.h"

#define GET "/usr/bin/apt-get"
#define CACHE "/usr/bin/apt-cache"

struct version {
    const char *name, *arch, *version; /* ARCH is "" for the machine's own */
    bool candidate, known, distribution;
};

typedef VEC(struct version) versionv;

static struct arena arena, *const a = &arena;
static strv options, origins;
static const char *native_arch;

static int
capture(strv argv, const char **text)
{
    struct buf output = { .arena = a };
    struct error error;
    struct spawn spawn = { .argv = argv, .env = STRV(a, "LC_ALL=C", "PATH=/usr/bin:/bin"), .err = SPAWN_CAPTURED };
    int status = spawn_capture(spawn, 280, &output, &error);
    *text = status < 0 ? text_format(a, "E: %s", error.text) : buf_text(&output);
    return status;
}

static int
ask(strv command, strv names, const char **text)
{
    strv_extend(a, &command, options);
    PUSH(a, command, "--");
    strv_extend(a, &command, names);
    return capture(command, text);
}

static bool
fail(const struct apt_listener *listener, const char *output)
{
    const char *words = text_or(text_after(strstr(output, "E: "), "E: "), output);
    listener->failure(listener->context, text_slice(a, words, strcspn(words, "\n")));
    return false;
}

static const char *
up_to(const char *s, const char *stops)
{
    return text_slice(a, s, strcspn(s, stops));
}

/* ITEM is NAME[:ARCH][=VERSION]. "" if it names no architecture. */
static const char *
arch_in(const char *item)
{
    const char *rest = text_after(item + strcspn(item, ":="), ":");
    return up_to(text_or(rest, ""), "=");
}

static const char *
reported_arch(const char *arch)
{
    if (!*arch || text_eq(arch, "all"))
        return native_arch;
    return arch;
}

/* The lists of the distribution's own archive, as `apt-cache policy` describes them. */
static bool
distribution_lists(strv *lists, const char **text)
{
    if (ask(STRV(a, GET, "indextargets", "--format=$(DESCRIPTION)\t$(ORIGIN) ", "-oAPT::Get::ReleaseInfo=true"),
            STRV(a, "Created-By: Packages"), text) != 0)
        return false;
    strv lines = text_lines(a, *text);
    EACH (line, lines)
        EACH (origin, origins)
            if (text_starts(strchr(*line, '\t'), text_format(a, "\t%s ", *origin)))
                PUSH(a, *lists, up_to(*line, "\t"));
    return true;
}

/* A package starts in the first column, each of its versions in the sixth, and their lists further in. */
static versionv
read_policy(const char *text, strv distribution)
{
    versionv all = { 0 };
    const char *package = NULL, *candidate = NULL;
    strv lines = text_lines(a, text);
    EACH (line, lines) {
        strv words = text_split(a, *line, " ");
        if (words.n == 1 && **line != ' ' && text_ends(*line, ":")) {
            package = text_slice(a, *line, strlen(*line) - 1);
            PUSH(a, all, (struct version){ up_to(package, ":"), text_or(text_after(strchr(package, ':'), ":"), "") });
        } else if (package && text_starts(*line, "  Candidate: ")) {
            candidate = words.v[1];
        } else if (package && words.n > 1 && (text_starts(*line, " *** ") || strspn(*line, " ") == 5)) {
            struct version v = { all.v[all.n - 1].name, all.v[all.n - 1].arch, words.v[text_eq(words.v[0], "***")] };
            v.candidate = text_eq(v.version, candidate);
            PUSH(a, all, v);
        } else if (package && words.n > 2 && **line == ' ' && text_ends(*line, " Packages")) {
            all.v[all.n - 1].known = true;
            all.v[all.n - 1].distribution |= strv_has(distribution, text_trim(a, strstr(*line, words.v[1])));
        }
    }
    return all;
}

/* Each package is there once without a version, and then with each that it has. */
static bool
look_up(strv names, strv distribution, versionv *all, const struct apt_listener *listener)
{
    const char *text = "";
    if (names.n && ask(STRV(a, CACHE, "policy"), names, &text) != 0)
        return fail(listener, text);
    *all = read_policy(text, distribution);
    return true;
}

static const char *
spelled(const struct version *v)
{
    return text_format(a, "%s%s%s=%s", v->name, *v->arch ? ":" : "", v->arch, v->version);
}

static void
report_version(const struct version *v, bool with_digest, const struct apt_listener *listener)
{
    struct apt_change change = { v->name,   v->version,  .known = v->known, .distribution = v->distribution,
                                 .uri = "", .sha256 = "" };
    change.arch = reported_arch(v->arch);
    const char *text;
    if (v->known && (with_digest || !v->distribution) &&
        ask(STRV(a, GET, "download", "-qq", "--print-uris", "-oAcquire::ForceHash=SHA256"), STRV(a, spelled(v)),
            &text) == 0) {
        const char *line = *text == '\'' ? text : text_after(strstr(text, "\n'"), "\n");
        change.uri = line ? up_to(line + 1, "'") : "";
        change.sha256 = up_to(text_or(text_after(strstr(text, " SHA256:"), " SHA256:"), ""), TEXT_SPACE);
    }
    listener->change(listener->context, &change);
}

/* ITEM is NAME[:ARCH]=VERSION. One that apt does not describe is reported as from no archive. */
static void
report_item(versionv all, const char *item, bool with_digest, const struct apt_listener *listener)
{
    const char *name = up_to(item, ":="), *version = text_or(text_after(strchr(item, '='), "="), ""),
               *arch = arch_in(item);
    struct version found = { name, arch, version };
    bool exact = false;
    EACH (v, all)
        if (!exact && text_eq(v->name, name) && text_eq(v->version, version) && (!*v->arch || text_eq(v->arch, arch))) {
            found = *v;
            exact = *v->arch;
        }
    report_version(&found, with_digest, listener);
}

static bool
report_removals(strv names, const struct apt_listener *listener)
{
    const char *text = "";
    if (names.n && capture(STRV(a, "/usr/bin/dpkg-query", "-Wf", "${Package} ${Essential} ${Protected} ${Important}\n"),
                           &text) != 0)
        return fail(listener, text);
    strv lines = text_lines(a, text), essential = STRV(a, "apt"); /* apt counts itself among them */
    EACH (line, lines)
        if (strstr(*line, " yes"))
            PUSH(a, essential, up_to(*line, " "));
    EACH (each, names) {
        const char *name = up_to(*each, ":=");
        struct apt_change change = { name, .remove = true, .essential = strv_has(essential, name) };
        change.arch = reported_arch(arch_in(*each));
        listener->change(listener->context, &change);
    }
    return true;
}

/* ITEMS are as for apt_describe(). */
static bool
report(strv items, const struct apt_listener *listener)
{
    strv removed = { 0 }, names = { 0 }, distribution = { 0 };
    versionv all;
    const char *text;
    EACH (item, items)
        if (**item == '-')
            PUSH(a, removed, *item + 1);
        else
            strv_add_once(a, &names, up_to(*item + (**item == '!'), "="));
    if (names.n && !distribution_lists(&distribution, &text))
        return fail(listener, text);
    if (!report_removals(removed, listener) || !look_up(names, distribution, &all, listener))
        return false;
    EACH (item, items)
        if (**item != '-')
            report_item(all, *item + (**item == '!'), **item == '!', listener);
    return true;
}

static strv
providers(const char *name)
{
    const char *text, *mark = "\nReverse Provides: \n";
    strv names = { 0 };
    ask(STRV(a, CACHE, "showpkg"), STRV(a, name), &text);
    strv lines = text_lines(a, text_after(strstr(text, mark), mark));
    EACH (line, lines)
        if (strstr(*line, " ("))
            strv_add_once(a, &names, up_to(*line, ": "));
    strv_sort(names);
    return names;
}

/* Tells the listener if TYPED is not the literal name of something that can be installed, or removed. */
static bool
is_literal(versionv all, const char *typed, bool removing, const struct apt_listener *listener)
{
    const char *name = up_to(typed, ":=/"), *choice = typed + strcspn(typed, "=/"), *problem = "missing", *text;
    strv choices = { 0 };
    bool exists = false, candidate = false;
    EACH (v, all) {
        exists |= text_eq(v->name, name);
        candidate |= text_eq(v->name, name) && v->candidate;
        if (text_eq(v->name, name) && v->version)
            strv_add_once(a, &choices, v->version);
    }
    if (exists && (removing || (candidate && !*choice)))
        return true;
    if (*choice && choices.n) {
        if (strv_has(choices, choice + 1) ||
            (!text_ends(typed, "-") && !text_ends(typed, "+") &&
             ask(STRV(a, CACHE, "show"), STRV(a, typed), &text) == 0 && strstr(text, "Package: ")))
            return true;
        problem = "version";
        strv_sort(choices);
    } else if (exists) {
        choices = providers(up_to(typed, "=/"));
        if (choices.n == 1)
            return true;
        problem = choices.n ? "virtual" : "missing";
    }
    listener->unknown(listener->context, typed, problem, strv_join(a, choices, ", "));
    return false;
}

/* "Inst NAME [OLD] (NEW ...)", and "Remv NAME [OLD]". */
static strv
read_simulation(const char *text)
{
    strv lines = text_lines(a, text), items = { 0 };
    EACH (line, lines) {
        if (text_starts(*line, "Remv ") || text_starts(*line, "Purg "))
            PUSH(a, items, text_format(a, "-%s", up_to(*line + 5, " ")));
        else if (text_starts(*line, "Inst ") && strchr(*line, '('))
            PUSH(a, items, text_format(a, "%s=%s", up_to(*line + 5, " "), up_to(strchr(*line, '(') + 1, " ")));
    }
    return items;
}

bool
apt_start(const char *const *settings, const char *const *distribution_origins, const struct apt_listener *listener)
{
    const char *text;
    if (capture(STRV(a, "/usr/bin/dpkg", "--print-architecture"), &text) != 0)
        return fail(listener, text);
    native_arch = text_trim(a, text);

    origins = strv_of(a, distribution_origins);
    options = STRV(a, "-oAPT::Cmd::Pattern-Only=true");
    for (; *settings; settings++)
        PUSH(a, options, text_format(a, "-o%s", *settings));
    return true;
}

bool
apt_plan(const char *verb, const char *const *names, const struct apt_listener *listener)
{
    strv typed = strv_of(a, names), bare = { 0 }, literal = { 0 };
    bool removing = text_among(verb, "remove purge autoremove");
    versionv all;
    const char *text;
    EACH (name, typed)
        PUSH(a, bare, up_to(*name, "=/"));
    if (!look_up(bare, (strv){ 0 }, &all, listener))
        return false;
    EACH (name, typed)
        if (is_literal(all, *name, removing, listener))
            PUSH(a, literal, *name);
    /* Without a solution nothing is listed: apt-get then says why, and the hook judges whatever it does. */
    strv command = STRV(a, GET, "--simulate", "--allow-remove-essential", verb);
    if (ask(command, literal, &text) < 0)
        return fail(listener, text);
    strv items = read_simulation(text);
    /* Newer versions of apt refuse to remove an essential package before they list anything. */
    if (!items.n && removing && strstr(text, "E: "))
        EACH (name, literal)
            PUSH(a, items, text_format(a, "-%s", *name));
    return report(items, listener);
}

bool
apt_describe(const char *const *items, const struct apt_listener *listener)
{
    return report(strv_of(a, items), listener);
}
