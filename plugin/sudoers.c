#include "plugin/sudoers.h"

#include "lib/os/trusted.h"

#include <dlfcn.h>
#include <stddef.h>

/* Where distributions keep it. It is needed before sudo tells a plugin anything, so it cannot be an option. */
static const char *const places[] = { "/usr/libexec/sudo/sudoers.so", "/usr/lib/sudo/sudoers.so",
                                      "/usr/local/libexec/sudo/sudoers.so" };

static struct error failure;

const struct sudoers *
sudoers_get(void)
{
    static struct sudoers sudoers;
    for (size_t i = 0; !sudoers.policy && i < COUNT(places); i++) {
        SCRATCH(scratch);
        const char *path = trusted_path(&scratch, places[i], &failure);
        void *handle = path ? dlopen(path, RTLD_LAZY | RTLD_GLOBAL) : NULL;
        if (handle && (sudoers.audit = dlsym(handle, "sudoers_audit")))
            sudoers.policy = dlsym(handle, "sudoers_policy");
        if (path && !sudoers.policy) {
            error_set(&failure, "%s", text_or(dlerror(), "it is not sudoers"));
            break;
        }
    }
    return sudoers.policy ? &sudoers : NULL;
}

const char *
sudoers_error(void)
{
    return failure.text;
}
