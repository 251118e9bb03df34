#include "lib/policy/release.h"

#include "lib/base/date.h"
#include "lib/base/url.h"
#include "registry/apt/names.h"
#include "registry/npm/names.h"

static struct subject
subject_of(const struct facts *f)
{
    return (struct subject){ .kind = SUBJECT_RELEASE,
                             .ecosystem = f->ecosystem,
                             .name = f->name,
                             .version = f->version,
                             .published = f->published };
}

static time_t
judged_on(const struct policy *policy, const struct facts *f)
{
    return policy->as_of && policy->as_of < f->now ? policy->as_of : f->now;
}

/* A name's age decides before a release's: an invented name is suspect in every version. */
static enum reason
age_reason(const struct policy *policy, const struct facts *f)
{
    const struct registry *r = f->registry;
    time_t now = judged_on(policy, f);
    if ((r->min_release_age && !f->published) || (r->min_name_age && !f->name_created))
        return REASON_UNDATED;
    if (r->min_name_age && now - f->name_created < r->min_name_age)
        return REASON_NAME_TOO_NEW;
    if (f->resembles)
        return REASON_LOOKALIKE;
    if ((r->min_release_age || policy->as_of) && now - f->published < r->min_release_age)
        return REASON_RELEASE_TOO_NEW;
    return VERDICT_ALLOW;
}

static const struct decision *
decision_on(decisionv decisions, const struct facts *f, enum subject_kind kind, const char *source)
{
    struct subject subject = subject_of(f);
    subject.kind = kind;
    subject.source = source;
    const struct decision *decision = decisions_find(decisions, &subject, f->now);
    return decision && decision_covers(decision, f->file, f->published) ? decision : NULL;
}

struct standing
release_judge(const struct policy *policy, decisionv decisions, const struct facts *f)
{
    struct standing s = { .reason = VERDICT_ALLOW, .observed = VERDICT_ALLOW };
    const struct decision *decision = decision_on(decisions, f, SUBJECT_RELEASE, NULL);
    enum reason age = age_reason(policy, f);
    if (f->advisory)
        s.reason = REASON_MALICIOUS;
    else if ((!f->never_denied && policy_denies(policy, f->ecosystem, f->name, f->version)) ||
             (decision && !decision->approved))
        s.reason = REASON_DENIED;
    else if (age == VERDICT_ALLOW)
        return s;
    else if (decision || f->companion ||
             patterns_match(&policy_section(policy, f->ecosystem)->allow, f->name, f->version, false))
        s.excepted = true;
    else if (policy->observe)
        s.observed = age;
    else
        s.reason = age;
    return s;
}

static struct verdict
undated(struct arena *a, const struct facts *f, const char *what)
{
    const char *name = ecosystem_name(f->ecosystem);
    return verdict_stop(a, REASON_UNDATED,
                        text_format(a,
                                    "The operator can exempt that registry with: %s = { sources = ( { url = %s; "
                                    "min_name_age = \"0\"; min_release_age = \"0\"; } ); };",
                                    name, conf_quote(a, f->registry->url)),
                        "%s gives no date for %s, so its age cannot be judged.", f->registry->url, what);
}

static struct verdict
too_new(struct arena *a, const struct policy *policy, const struct facts *f, enum reason reason, const char *passing)
{
    const struct ecosystem *info = f->ecosystem;
    const struct registry *r = f->registry;
    time_t now = judged_on(policy, f), name_clears = f->name_created + r->min_name_age,
           clears = f->published + r->min_release_age;
    if (reason == REASON_NAME_TOO_NEW && name_clears > clears)
        clears = name_clears;
    const char *end = policy->as_of ? text_format(a, "Ages are judged as of %s (as_of).", date_day(a, policy->as_of))
                                    : text_format(a, "It clears on %s.", date_day(a, clears));
    struct verdict v;
    if (reason == REASON_NAME_TOO_NEW)
        v = verdict_stop(
            a, reason, f->resembles ? text_format(a, "Did you mean \"%s\"?", f->resembles) : "Check the spelling.",
            "%s package \"%s\" was first published %s, on %s; policy asks for %s. %s", info->name, f->name,
            date_ago(a, f->name_created, now), date_day(a, f->name_created), duration_words(a, r->min_name_age), end);
    else
        v = verdict_stop(a, reason,
                         passing
                             ? text_format(a, "The newest release that passes is %s%s%s.", f->name, info->pin, passing)
                             : "No older release passes.",
                         "%s package \"%s\" %s is too new: it was published %s, on %s; policy asks for %s. %s",
                         info->name, f->name, f->version, date_ago(a, f->published, now), date_day(a, f->published),
                         duration_words(a, r->min_release_age), end);
    v.subject = subject_of(f);
    v.subject.clears = policy->as_of ? 0 : clears;
    if (reason == REASON_NAME_TOO_NEW)
        v.subject.published = f->name_created;
    return v;
}

struct verdict
release_verdict(struct arena *a, const struct policy *policy, decisionv decisions, const struct facts *f,
                enum reason reason, const char *passing)
{
    const char *what = text_format(a, "%s package \"%s\" %s", ecosystem_name(f->ecosystem), f->name, f->version);
    struct subject subject = subject_of(f);
    const struct decision *decision = decisions_find(decisions, &subject, f->now);
    struct verdict v = ALLOW;
    if (reason == REASON_NAME_TOO_NEW || reason == REASON_RELEASE_TOO_NEW) {
        v = too_new(a, policy, f, reason, passing);
        if (decision)
            v.cause = text_format(a, "%s This file was added after the release had been approved.", v.cause);
        return v;
    }
    if (reason == REASON_MALICIOUS)
        v = verdict_stop(a, reason,
                         passing ? text_format(a, "Do not install it. The newest release that passes is %s.", passing)
                                 : "Do not install it. Check the spelling.",
                         "%s is known malware (%s).", what, f->advisory);
    else if (reason == REASON_DENIED)
        v = decision && !decision->approved ? decision_refusal(a, decision)
                                            : release_denial(a, policy, f->ecosystem, f->name, f->version);
    else if (reason == REASON_LOOKALIKE)
        v = verdict_stop(a, reason, text_format(a, "Did you mean \"%s\"?", f->resembles),
                         "%s package \"%s\" is one slip away from a far more popular name.",
                         ecosystem_name(f->ecosystem), f->name);
    else if (reason == REASON_UNDATED)
        v = undated(a, f, what);
    v.subject = subject;
    return v;
}

const char *
release_pinned(const struct ecosystem *ecosystem, const char *range)
{
    const char *version = range + strspn(range, "= ");
    return (ecosystem == &npm_ecosystem || version != range) && ecosystem->version_valid(version) ? version : NULL;
}

struct verdict
release_denial(struct arena *a, const struct policy *policy, const struct ecosystem *ecosystem, const char *name,
               const char *version)
{
    const char *setting = policy_denies(policy, ecosystem, name, version), *manager = ecosystem_name(ecosystem);
    if (!setting)
        return ALLOW;
    bool whole = policy_denies(policy, ecosystem, name, NULL) != NULL;
    return verdict_stop(a, REASON_DENIED, "Use another package, or ask the operator to change the policy.",
                        "policy does not allow %s package \"%s\"%s%s (%s.%s).", manager, name, whole ? "" : " ",
                        whole ? "" : version, manager, setting);
}

struct verdict
release_removal(struct arena *a, const struct policy *policy, const struct ecosystem *ecosystem, const char *name,
                bool essential)
{
    if (!essential && !patterns_match(&policy_section(policy, ecosystem)->protected, name, PATTERN_ANY_VERSION, true))
        return ALLOW;
    return verdict_stop(a, REASON_PROTECTED, "Leave it installed, and choose packages that do not conflict with it.",
                        "this would remove \"%s\", which %s.", name,
                        essential ? "is essential to the system" : "policy protects (apt.protected)");
}

const char *
release_skipped_scripts(struct arena *a, strv names)
{
    strv quoted = { 0 };
    EACH (name, names)
        PUSH(a, quoted, conf_quote(a, *name));
    return text_format(a,
                       "note: the install scripts of %s were not run. If one is needed, a person adds it to the "
                       "policy, as npm = { scripts = [ %s ]; }; then install again, or run `npm rebuild`.",
                       strv_join(a, names, ", "), strv_join(a, quoted, ", "));
}

struct verdict
release_foreign(struct arena *a, const struct ecosystem *ecosystem, const struct package *package, const char *parent)
{
    static const struct {
        enum subject_kind kind;
        const char *noun;
    } kinds[] = { [ORIGIN_FOLDER] = { SUBJECT_NONE, "a local folder" },
                  [ORIGIN_FILE] = { SUBJECT_NONE, "a local file" },
                  [ORIGIN_URL] = { SUBJECT_URL, "a URL" },
                  [ORIGIN_GIT] = { SUBJECT_GIT, "a git repository" } };
    const char *source = url_redact(a, package->source), *noun = kinds[package->origin].noun;
    struct verdict v = verdict_stop(a, REASON_FOREIGN_SOURCE, "Use a release from the registry if there is one.",
                                    "%s\"%.1000s\"%s is %s, not a release in %s's registry.",
                                    parent ? text_format(a, "%s depends on ", parent) : "", source,
                                    parent ? ", which" : "", noun, ecosystem_name(ecosystem));
    v.subject = (struct subject){
        .kind = kinds[package->origin].kind, .ecosystem = ecosystem, .name = package->name, .source = source
    };
    return v;
}

struct verdict
release_changed(struct arena *a, struct verdict hold, const char *pin, const char *now)
{
    hold.cause = text_format(a, "%s It has changed since it was approved: %.12s is now %.12s.", hold.cause, pin, now);
    return hold;
}

enum build_right
release_build_right(const struct policy *policy, decisionv decisions, const struct facts *f, bool has_sandbox)
{
    const struct policy_section *p = policy_section(policy, f->ecosystem);
    const struct decision *decision = decision_on(decisions, f, SUBJECT_BUILD, NULL);
    if (decision)
        return decision->approved ? BUILD_TRUSTED : BUILD_HELD;
    if (patterns_match(&p->build, f->name, f->version, false))
        return BUILD_TRUSTED;
    return p->sandbox_builds && has_sandbox ? BUILD_SANDBOXED : BUILD_HELD;
}

bool
release_may_be_unsafe(const struct policy *policy, decisionv decisions, const struct facts *f, const char *source)
{
    const struct patterns *listed = &policy_section(policy, f->ecosystem)->unsafe_files;
    const struct decision *decision = decision_on(decisions, f, SUBJECT_UNSAFE_FILES, source);
    if (decision)
        return decision->approved;
    /* A file can claim any name, so a name that is listed in every version is the registry's alone. */
    if (source && patterns_match(listed, f->name, NULL, true))
        return false;
    return patterns_match(listed, f->name, f->version, false);
}

const char *
release_foreign_pin(const struct policy *policy, decisionv decisions, const struct subject *subject, time_t now)
{
    if (subject->kind != SUBJECT_FILE && subject->kind != SUBJECT_URL && subject->kind != SUBJECT_GIT)
        return NULL;
    const struct decision *decision = decisions_find(decisions, subject, now);
    if (decision)
        return decision->approved ? text_or(decision->pin, "") : NULL;
    EACH (foreign, policy_section(policy, subject->ecosystem)->foreign)
        if (text_eq(foreign->source, subject->source))
            return text_or(foreign->pin, "");
    return NULL;
}

/* The policy's entries do not say what they are. A commit is shorter than a digest, and git has more schemes. */
static enum subject_kind
kind_of(const struct foreign *foreign)
{
    if (!foreign->pin)
        return SUBJECT_FILE;
    if (strlen(foreign->pin) == 40 || !text_among(foreign->source, "http:* https:*"))
        return SUBJECT_GIT;
    return SUBJECT_URL;
}

foreignv
release_approved_sources(struct arena *a, const struct policy *policy, decisionv decisions,
                         const struct ecosystem *ecosystem, enum subject_kind kind, time_t now)
{
    foreignv all = { 0 };
    EACH (d, decisions) {
        bool wanted = d->subject.kind == kind && d->subject.ecosystem == ecosystem;
        if (wanted && release_foreign_pin(policy, decisions, &d->subject, now))
            PUSH(a, all, (struct foreign){ d->subject.source, d->pin });
    }
    EACH (foreign, policy_section(policy, ecosystem)->foreign)
        if (kind_of(foreign) == kind)
            PUSH(a, all, *foreign);
    return all;
}
