#include "runner/job/janitor.h"

#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/state/layout.h"
#include "runner/job/work.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { LIFELINE_FD = 3 };

static int
janitor_main(void *directory)
{
    SCRATCH(scratch);
    prctl(PR_SET_NAME, "pkgwicket-sweep");

    char nothing;
    while (read(LIFELINE_FD, &nothing, 1) < 0 && errno == EINTR)
        continue;

    /* A manager that root runs has the lock too, and is left to finish. */
    int lock = work_lock(directory, true);
    if (lock < 0)
        return 0;
    close(lock);
    return spawn_exec(STRV(&scratch, layout()->runner, "--recover"), strv_of(&scratch, NULL));
}

struct janitor
janitor_start(const char *directory)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return (struct janitor){ 0 };

    const struct spawn spawn = { .function = janitor_main,
                                 .argument = (void *)directory,
                                 .cwd = "/",
                                 .clean = true,
                                 .in = SPAWN_NULL,
                                 .out = SPAWN_NULL,
                                 .err = SPAWN_NULL,
                                 .passed = { ends[0] } };
    struct error ignored;
    pid_t pid = spawn_start(&spawn, &ignored);
    close(ends[0]);
    if (pid > 0)
        return (struct janitor){ pid, ends[1] };
    close(ends[1]);
    return (struct janitor){ 0 };
}

void
janitor_dismiss(struct janitor *janitor)
{
    if (!janitor->pid)
        return;
    kill(janitor->pid, SIGKILL);
    spawn_wait(janitor->pid);
    close(janitor->lifeline);
    *janitor = (struct janitor){ 0 };
}
