#include "lib/os/sandbox.h"

#include "lib/os/system.h"

#include <errno.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int
sandbox_abi(void)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    return abi < 0 ? 0 : (int)abi;
}

/* A kernel that has filters tries to read this one. */
static bool
has_seccomp(void)
{
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL, 0, 0) < 0 && errno == EFAULT;
}

bool
sandbox_available(void)
{
    return sandbox_abi() >= SANDBOX_OLDEST_ABI && has_seccomp();
}

bool
sandbox_enter(const struct sandbox *sandbox, int *listener, struct error *error)
{
    int abi = sandbox_abi();
    *listener = -1;
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return FAIL_ERRNO(error, "give up new privileges");
    if (abi >= SANDBOX_OLDEST_ABI && !sandbox_restrict_files(sandbox, abi, error))
        return false;
    return !has_seccomp() || sandbox_restrict_calls(sandbox, abi, listener, error);
}
