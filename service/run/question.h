/* One request of a client that has opened a run, and the answer that is being put together. */
#ifndef PKGWICKET_SERVICE_RUN_QUESTION_H
#define PKGWICKET_SERVICE_RUN_QUESTION_H

#include "service/run/run.h"

struct question {
    struct arena *arena;
    struct snapshot *snapshot;
    struct run *run;
    const struct json *request;
    struct json *answer;
    int attached; /* a descriptor that came with the request, or -1 */
};

#endif
