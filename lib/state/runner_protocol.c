#include "lib/state/runner_protocol.h"

/* Without -E, only these of the caller's variables reach a command that runs with the caller's own rights. */
#define CALLERS_VARIABLES "PATH TERM COLORTERM LANG LANGUAGE LC_* TZ DISPLAY PKGWICKET_RUN_ID"

void
runner_pass_variables(struct arena *a, strv *env, strv callers, bool all)
{
    EACH (entry, callers)
        if (all || text_among(env_name(a, *entry), CALLERS_VARIABLES))
            PUSH(a, *env, text_format(a, RUNNER_CALLER_PREFIX "%s", *entry));
}
