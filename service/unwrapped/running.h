/*
 * The managers that a user is running. The kernel tells the service whose a connection is, but not which process has
 * it, so this finds those that could.
 */
#ifndef PKGWICKET_SERVICE_UNWRAPPED_RUNNING_H
#define PKGWICKET_SERVICE_UNWRAPPED_RUNNING_H

#include "lib/policy/record.h"
#include "service/index/http.h"
#include "service/protocol.h"
#include "service/unwrapped/process.h"

enum purpose { PURPOSE_UNKNOWN, PURPOSE_LOOK, PURPOSE_DOWNLOAD, PURPOSE_INSTALL, PURPOSE_RUN };

struct running_command {
    struct process process;
    const struct protocol *protocol;
    const struct program *program;
    strv words;
    enum purpose purpose;
    bool keeps_urls;
    struct record_target target;
    packagev asked; /* each word after the verb that could be a package */
};

typedef VEC(struct running_command) runningv;

/* False unless WORDS start PROGRAM. Sets all but the process, and keeps pointers to the words. */
MUST_USE bool running_read(struct arena *a, const struct protocol *protocol, const struct program *program, strv words,
                           struct running_command *command);
/* The package of this name that it asks for, or NULL. */
const struct package *running_asks_for(const struct running_command *command, const char *name);
struct running_command running_copy(struct arena *a, const struct running_command *command);

/* The first program that has the request's User-Agent, or NULL. */
const struct program *running_program_of(const struct http_request *request);
/* What the request itself says that it is for. */
enum purpose running_purpose_of(const struct http_request *request);
/*
 * The user's commands that may have sent REQUEST, the newest first. One that an install has started counts as that
 * install, and one that an entry point has started is left out.
 */
runningv running_candidates(struct arena *a, uid_t uid, const struct http_request *request);

#endif
