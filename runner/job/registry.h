/* What a driver asks the service about pip's and npm's packages, before and after its manager runs. */
#ifndef PKGWICKET_RUNNER_JOB_REGISTRY_H
#define PKGWICKET_RUNNER_JOB_REGISTRY_H

#include "runner/job/job.h"

struct asking {
    const struct json *expected; /* npm: names and ranges that are worth fetching ahead */
    const char *rerouted_host;   /* npm: locked files on this host will be fetched through the gate */
    bool unsatisfied;            /* the manager has failed to find these */
};

/* Judges the indexes that the step names. The known ones become the job's registries. */
bool registry_judge_indexes(struct job *job);
/* Judges those of PACKAGES that come from a registry. Names that may be built as typed are added to the step's. */
bool registry_judge(struct job *job, packagev packages, struct asking asking);
/* Applies the policy's lists and the malware feed to what a lockfile says that npm packages carry inside them. */
void registry_judge_bundled(struct job *job, packagev bundled);
/* The gate's address for one of pip's registries, under BASE. */
const char *registry_pip_url(const struct job *job, const char *base, const char *registry);

/*
 * Learns what the index stopped and hid, once the job's record says what was installed. If the manager failed, its
 * OUTPUT is searched for what it could not find, and that is judged. Returns the service's report, or NULL.
 */
const struct json *registry_explain(struct job *job, int status, const char *output);
/* Judges each specifier that follows MARKER on a line of OUTPUT. */
void registry_judge_output(struct job *job, const char *output, const char *marker, bool unsatisfied);

#endif
