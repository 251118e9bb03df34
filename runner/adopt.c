#include "runner/adopt.h"

#include "lib/os/file.h"
#include "lib/os/program.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/state/layout.h"
#include "runner/job/driver.h"
#include "runner/wrappers.h"

enum { SETUP_SECONDS = 60 };

static bool
is_new(struct arena *a, const struct policy *policy, const struct driver *driver)
{
    if (!driver->system_program || policy_section(policy, driver->grammar->ecosystem)->upstream.url)
        return false;
    return program_find_system(a, driver->system_program, policy) != NULL;
}

static bool
has_new_manager(struct arena *a, const struct policy *policy)
{
    EACH_DRIVER (driver)
        if (is_new(a, policy, *driver))
            return true;
    return false;
}

void
adopt_wrappers(struct arena *a, const struct policy *policy, const char *path)
{
    struct error error;
    if (!wrappers_update(a, policy, path, &error))
        say("a package manager's wrapper is missing, or left over: %s.", error.text);
}

bool
adopt_new_managers(struct arena *a, const struct policy *policy)
{
    adopt_wrappers(a, policy, NULL);
    if (!has_new_manager(a, policy) || !file_exists(layout()->setup))
        return true;

    const struct spawn setup = { .argv = STRV(a, layout()->cli, "setup", "--managers-only", "--ask-as-nobody"),
                                 .env = STRV(a, "PATH=" SYSTEM_PATH, "HOME=/root"),
                                 .cwd = "/",
                                 .clean = true };
    struct error error;
    if (spawn_quietly(setup, SETUP_SECONDS, &error))
        return true;
    say("%s.", error.text);
    return false;
}
