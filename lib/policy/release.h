/* The rules for one release: the policy's lists, people's decisions, advisories and age. */
#ifndef PKGWICKET_LIB_POLICY_RELEASE_H
#define PKGWICKET_LIB_POLICY_RELEASE_H

#include "lib/policy/decision.h"
#include "lib/policy/policy.h"

#define RELEASE_MALWARE_ADVICE "Do not install it."

/* What is known about one release; for pip, about one file of it. */
struct facts {
    const struct ecosystem *ecosystem;
    const char *name, *version;
    const struct registry *registry;
    time_t now;
    time_t name_created, published; /* 0 if unknown */
    const char *file;               /* its digest; needed only if something was decided about the release */
    const char *advisory;           /* the id of a malware advisory that lists it */
    const char *resembles;          /* the far more popular name that this one is a slip away from */
    bool never_denied;              /* the caller has found that no list denies any version of the name */
    bool locked;                    /* a lockfile pins it */
    bool companion;                 /* pinned by a release of its own day that was let through */
};

/* Why a release passes or does not. It is cheap to get, and release_verdict() puts it into words. */
struct standing {
    enum reason reason;
    enum reason observed; /* the hold that observe mode waived, or VERDICT_ALLOW */
    bool excepted;        /* it is too new, and passes through `allow` or an approval */
};

struct standing release_judge(const struct policy *policy, decisionv decisions, const struct facts *facts);
/* PASSING is the nearest release that passes, or NULL. */
struct verdict release_verdict(struct arena *a, const struct policy *policy, decisionv decisions,
                               const struct facts *facts, enum reason reason, const char *passing);
const char *release_nearest_words(struct arena *a, const struct ecosystem *ecosystem, const char *name,
                                  const char *version);

/* The one version that RANGE asks for, or NULL. */
const char *release_pinned(const struct ecosystem *ecosystem, const char *range);
/* The range that asks for VERSION alone. */
const char *release_pin_range(struct arena *a, const struct ecosystem *ecosystem, const char *version);
/* VERSION may be NULL. */
struct verdict release_denial(struct arena *a, const struct policy *policy, const struct ecosystem *ecosystem,
                              const char *name, const char *version);
/* REFUSAL, with the fields that say which malware it is about. VERSION and ADVISORY may be NULL. */
struct verdict release_naming_malware(struct verdict refusal, const struct ecosystem *ecosystem, const char *name,
                                      const char *version, const char *advisory);
struct verdict release_removal(struct arena *a, const struct policy *policy, const struct ecosystem *ecosystem,
                               const char *name, bool essential);
/* The hold on a file, URL or repository. PARENT, if given, says what asked for it. */
struct verdict release_foreign(struct arena *a, const struct ecosystem *ecosystem, const struct package *package,
                               const char *parent);
/* The HOLD on a local file, which gets its id from the file's DIGEST. */
struct verdict release_foreign_file(struct arena *a, struct verdict hold, const char *name, const char *digest);
/* HOLD once more, for a source whose commit or digest was PIN when it was approved, and is NOW another. */
struct verdict release_changed(struct arena *a, struct verdict hold, const char *pin, const char *now);

enum build_right {
    BUILD_HELD,
    BUILD_SANDBOXED, /* with no network but the gate */
    BUILD_TRUSTED,   /* the policy lists it, or a person has approved it: with the network, and on any kernel */
};

enum build_right release_build_right(const struct policy *policy, decisionv decisions, const struct facts *facts,
                                     bool has_sandbox);
/* SOURCE is the approved file, URL or repository that the package came from, or NULL for the registry. */
bool release_may_be_unsafe(const struct policy *policy, decisionv decisions, const struct facts *facts,
                           const char *source);
/* Every URL (SUBJECT_URL) or repository (SUBJECT_GIT) that approvals and the policy let through. */
foreignv release_approved_sources(struct arena *a, const struct policy *policy, decisionv decisions,
                                  const struct ecosystem *ecosystem, enum subject_kind kind, time_t now);
/* The commit or digest under which SUBJECT was let through ("" for a file), or NULL if it was not. */
const char *release_foreign_pin(const struct policy *policy, decisionv decisions, const struct subject *subject,
                                time_t now);

#endif
