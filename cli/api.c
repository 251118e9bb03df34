#include "cli/api.h"

#include "runner/job/ask.h"
#include "runner/job/finish.h"

#include <unistd.h>

const struct json *
api_ask(struct arena *a, const struct json *question, bool in_run, struct api_failure *failure)
{
    struct rules *rules = NEW(a, struct rules);
    rules_load_policy(a, rules);
    struct request request = { .caller = user_by_id(a, geteuid()), .rules = rules, .dry = true };
    struct job job = job_start_bare(a, &request);
    const struct json *answer =
        in_run ? job_ask(&job, question) : client_ask(a, &job.client, question, -1, 300, &failure->error);
    job_release(&job);
    failure->status = job.stops.n ? verdict_exit_code(job.stops.v[0]) : EXIT_UNAVAILABLE;
    if (job.stops.n)
        error_set(&failure->error, "%s", job.stops.v[0].cause);
    return job.stops.n ? NULL : answer;
}
