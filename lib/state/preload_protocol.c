#include "lib/state/preload_protocol.h"

#include "lib/base/env.h"
#include "lib/os/file.h"

#include <unistd.h>

void
preload_pass_give(struct arena *a, strv *env, enum preload_scope scope, const char *manager)
{
    if (file_exists(PRELOAD_GATE))
        env_set(a, env, PRELOAD_PASS, text_format(a, "%c:%d:%s", scope, getpid(), text_or(manager, "")));
}
