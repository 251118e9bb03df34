#include "manager/apt/root/locks.h"

#include "lib/os/system.h"
#include "lib/state/layout.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum { PAUSE_US = 50000, QUIET_PAUSES = 20 };

static const char *const system_locks[] = { "/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock",
                                            "/var/lib/apt/lists/lock", "/var/cache/apt/archives/lock" };

static bool
is_locked(const char *path)
{
    struct flock probe = { .l_type = F_WRLCK };
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fcntl(fd, F_GETLK, &probe) < 0)
        return false;
    return probe.l_type != F_UNLCK;
}

static bool
try_turn(int own_lock)
{
    if (flock(own_lock, LOCK_EX | LOCK_NB) < 0)
        return false;
    for (size_t i = 0; i < COUNT(system_locks); i++)
        if (is_locked(system_locks[i]))
            return false;
    return true;
}

int
apt_wait_for_locks(struct job *job)
{
    int fd = open(text_path(job->arena, layout()->run, "apt.lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0) {
        struct error error;
        error_from_errno(&error, "lock %s", layout()->run);
        job_fault(job, &error);
        return -1;
    }

    for (int pauses = 0; !try_turn(fd); pauses++) {
        if (pauses == QUIET_PAUSES)
            say("waiting for another apt or dpkg to finish.");
        if (job_is_late(job)) {
            close(fd);
            job_fault(job, &(struct error){ "another apt or dpkg has held its lock for the whole time limit",
                                            .transient = true });
            return -1;
        }
        usleep(PAUSE_US);
    }
    return fd;
}
