/* Makes the record of a run that was started past the wrappers. docs/log.md says how sure each field is. */
#ifndef PKGWICKET_SERVICE_UNWRAPPED_RECORD_H
#define PKGWICKET_SERVICE_UNWRAPPED_RECORD_H

#include "service/unwrapped/notes.h"
#include "service/unwrapped/running.h"

struct outcome {
    struct running_command command; /* without words if no process was found */
    bool guessed;                   /* another command of the user's may have made some of these requests */
    bool from_manager;              /* they had a known manager's User-Agent */
    int status;                     /* -1 if it is not known */
    struct notes notes;
    long long ms;
};

/* NULL if there is nothing to record: the command has only looked, and nothing stopped it. */
const struct json *unwrapped_record(struct arena *a, const struct outcome *outcome);

#endif
