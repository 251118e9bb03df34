#include "cli/api.h"

#include "runner/job/ask.h"
#include "runner/job/finish.h"

#include <unistd.h>

enum { ANSWER_TIMEOUT_SECONDS = 300 };

const struct json *
api_ask(struct arena *a, const struct json *question, bool in_run, struct api_failure *failure)
{
    struct rules *rules = NEW(a, struct rules);
    rules_load_policy(a, rules);
    struct request request = { .caller = user_by_id(a, geteuid()), .rules = rules, .dry = true };
    struct job job = job_start_bare(a, &request);

    const struct json *answer;
    if (in_run)
        answer = job_ask(&job, question);
    else
        answer = client_ask(a, &job.client, question, -1, ANSWER_TIMEOUT_SECONDS, &failure->error);
    job_release(&job);

    if (job.stops.n > 0) {
        failure->status = verdict_exit_code(job.stops.v[0]);
        error_set(&failure->error, "%s", job.stops.v[0].cause);
        return NULL;
    }
    failure->status = EXIT_UNAVAILABLE;
    return answer;
}
