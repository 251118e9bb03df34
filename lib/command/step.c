#include "lib/command/step.h"

#include "lib/base/url.h"
#include "lib/command/order.h"
#include "lib/policy/release.h"

static struct verdict (*const specs[ECO_COUNT])(struct arena *, const char *, struct package *) = {
    [ECO_APT] = apt_spec,
    [ECO_PIP] = pip_spec,
    [ECO_NPM] = npm_spec,
};

struct verdict
step_add_package(struct arena *a, struct step *step, const char *text)
{
    struct package package;
    struct verdict v = specs[step->ecosystem](a, text, &package);
    if (!verdict_stops(v))
        PUSH(a, step->packages, package);
    return v;
}

struct verdict
step_bad_name(struct arena *a, enum ecosystem ecosystem, const char *text, const char *form)
{
    return verdict_stop(a, REASON_BAD_NAME, text_format(a, "Write %s.", form), "\"%.200s\" does not name %s package.",
                        text, text_format(a, "%s %s", ecosystem == ECO_PIP ? "a" : "an", ecosystems[ecosystem].name));
}

strv
step_argv(struct arena *a, const struct step *step)
{
    strv argv = { 0 };
    if (step->elevated) {
        order_preview(a, step, &argv);
        return argv;
    }
    argv = strv_from(a, step->program, 0);
    strv_extend(a, &argv, step->args);
    return argv;
}

struct verdict
step_refusal(struct arena *a, const struct step *step, const struct policy *policy)
{
    long long typed = 0;
    EACH (package, step->packages)
        typed += !package->listed;
    if (typed > policy->max_names)
        return verdict_stop(a, REASON_TOO_MANY, "Split the command in two.",
                            "the command names %lld packages; policy allows %lld at once.", typed, policy->max_names);
    if (step->action == ACTION_INSTALL && !policy->of[step->ecosystem].enabled)
        return verdict_stop(a, REASON_DENIED, "Do without it, or ask the operator to change the policy.",
                            "policy has turned %s installs off (%s.enabled).", ecosystems[step->ecosystem].name,
                            ecosystems[step->ecosystem].name);

    EACH (package, step->packages) {
        struct verdict v = ALLOW;
        if (package->name && step->action == ACTION_REMOVE && step->ecosystem == ECO_APT)
            v = release_removal(a, policy, package->name, false);
        else if (package->name && step->action != ACTION_REMOVE && !package->conditional)
            v = release_denial(a, policy, step->ecosystem, package->name,
                               release_pinned(step->ecosystem, package->range));
        if (verdict_stops(v))
            return v;
    }
    return ALLOW;
}

struct verdict
step_source_hold(struct arena *a, const struct step *step, const struct package *package)
{
    bool local = package->origin == ORIGIN_FOLDER || package->origin == ORIGIN_FILE;
    if (package->origin == ORIGIN_REGISTRY || (local && !step->elevated && step->ecosystem != ECO_APT))
        return ALLOW;
    if (package->origin == ORIGIN_FOLDER)
        return verdict_stop(a, REASON_FOREIGN_SOURCE,
                            "Install it without sudo, or pack it and install the file, which a person can approve.",
                            "\"%s\" is a folder, which root does not install.", package->source);
    return release_foreign(a, step->ecosystem, package, NULL);
}

bool
index_is_local(const struct index_use *index)
{
    return index->class == OPTION_LINKS && (!url_like(index->url) || text_starts(index->url, "file:"));
}

struct verdict
step_index_hold(struct arena *a, enum ecosystem ecosystem, const struct index_use *index, const struct policy *policy)
{
    const struct registry *known = policy_registry(policy, ecosystem, index->url);
    const char *url = text_or(url_base(a, index->url), url_redact(a, index->url)), *name = ecosystems[ecosystem].name;
    bool links = index->class == OPTION_LINKS; /* such a page is not filtered, so only one without age rules will do */
    if (known && (!links || (!known->min_name_age && !known->min_release_age)))
        return ALLOW;

    const char *more = index->scope ? text_format(a, " scope = %s;", conf_quote(a, index->scope)) : "";
    struct verdict v =
        verdict_stop(a, REASON_FOREIGN_SOURCE,
                     text_format(a,
                                 "Leave it out to use the configured registry. To allow it, the operator adds to the "
                                 "policy: %s = { sources = ( { url = %s;%s } ); };",
                                 name, conf_quote(a, url), links ? " min_release_age = \"0\";" : more),
                     "%s%s%s is not a source of %s packages that policy knows.", url, index->where ? ", named in " : "",
                     index->where ? text_format(a, "%s,", index->where) : "", name);
    v.subject = (struct subject){ .kind = SUBJECT_INDEX, .ecosystem = ecosystem, .source = url };
    return v;
}

struct verdict
step_build_hold(struct arena *a, const char *name, const char *version, const char *why)
{
    struct verdict v = verdict_stop(
        a, REASON_NEEDS_BUILD, "Install it without sudo, in a virtual environment or with --user.",
        "pip package \"%s\"%s%s %s, which would run its code.", name, version ? " " : "", text_or(version, ""), why);
    if (version)
        v.subject = (struct subject){ .kind = SUBJECT_BUILD, .ecosystem = ECO_PIP, .name = name, .version = version };
    return v;
}

verdictv
step_offline_holds(struct arena *a, const struct step *step, const struct policy *policy)
{
    verdictv holds = { 0 };
    EACH (index, step->indexes)
        if (step->elevated || !index_is_local(index))
            verdicts_add(a, &holds, step_index_hold(a, step->ecosystem, index, policy));
    EACH (package, step->packages) {
        verdicts_add(a, &holds, step_source_hold(a, step, package));
        if (package->name && (strv_has(step->builds, ":all:") || strv_has(step->builds, package->name)) &&
            !patterns_match(&policy->of[ECO_PIP].build, package->name, PATTERN_ANY_VERSION, false))
            verdicts_add(a, &holds, step_build_hold(a, package->name, NULL, "is to be built from source"));
    }
    return holds;
}
