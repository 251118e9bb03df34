/* The service's answers to a door's questions: before a manager runs, and after it has. */
#ifndef PKGWICKET_SERVICE_CONTROL_JUDGE_H
#define PKGWICKET_SERVICE_CONTROL_JUDGE_H

#include "service/run/run.h"

struct question {
    struct arena *arena;
    struct snapshot *snapshot;
    struct run *run;
    const struct json *request;
    struct json *answer;
    int attached; /* a descriptor that came with the request, or -1 */
};

/* For each of "packages": the release that would be installed, or why none may be. */
void judge_packages(struct question *q);
/* What the index stopped and hid during the run, and what that means for the releases in "installed". */
void judge_report(struct question *q);
/* Dates one package of a third party's apt archive. */
struct verdict judge_apt(struct arena *a, const struct snapshot *snapshot, const struct json *package,
                         struct verdict *observed);

#endif
