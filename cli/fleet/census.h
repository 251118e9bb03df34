/* Counts in how many of a fleet's runs each package was installed. The records come from untrusted guests. */
#ifndef PKGWICKET_CLI_FLEET_CENSUS_H
#define PKGWICKET_CLI_FLEET_CENSUS_H

#include "cli/fleet/hash_set.h"
#include "lib/base/json.h"
#include "lib/base/table.h"
#include "lib/policy/ecosystem.h"

/* The members of a record that census_add() reads. */
#define CENSUS_FIELDS "run_id ecosystem ok verdict names installed ms typed elevated"

struct census_version {
    const char *version;
    long long runs;
};

struct census_package {
    const struct ecosystem *ecosystem;
    const char *name;
    long long runs;
    long long ms; /* spent on it in all of them */
    bool global;  /* some run installed it for the machine */
    VEC(struct census_version) versions;
};

typedef VEC(struct census_package *) census_packagev;

/* Start one as { .arena = a }, and end it with census_release(). */
struct census {
    struct arena *arena;
    struct hash_set runs;
    struct hash_set counted; /* pairs of a package and a run */
    struct table by_key;
    census_packagev packages;
    size_t invalid; /* packages that were left out for their name or version */
};

/* DEFAULT_RUN stands for the run if the record names none. */
void census_add(struct census *census, const struct json *record, const char *default_run);
/* The packages that at least this SHARE of the runs installed, those that took the most time first. */
census_packagev census_common(const struct census *census, double share);
/* Of equally common versions, the one that turned up last. */
const char *census_usual_version(const struct census_package *package);
void census_release(struct census *census);

#endif
