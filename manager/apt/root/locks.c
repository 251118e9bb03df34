#include "manager/apt/root/locks.h"

#include "lib/os/system.h"
#include "lib/state/layout.h"
#include "manager/apt/grammar/frontends.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define LISTS_LOCK APT_LISTS "/lock"

enum { PAUSE_US = 50000, QUIET_PAUSES = 20 };

static const char *const system_locks[] = { "/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock", LISTS_LOCK,
                                            "/var/cache/apt/archives/lock" };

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

static bool
try_lock(int fd)
{
    struct flock whole = { .l_type = F_WRLCK };
    return fcntl(fd, F_SETLK, &whole) == 0;
}

static int
open_and_wait(struct job *job, const char *path, mode_t mode, bool (*try)(int fd))
{
    int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, mode);
    if (fd < 0) {
        struct error error;
        error_from_errno(&error, "lock %s", path);
        job_fault(job, &error);
        return -1;
    }

    for (int pauses = 0; !try(fd); pauses++) {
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

int
apt_wait_for_locks(struct job *job)
{
    return open_and_wait(job, text_path(job->arena, layout()->run, "apt.lock"), 0600, try_turn);
}

int
apt_lock_lists(struct job *job)
{
    return open_and_wait(job, LISTS_LOCK, 0640, try_lock);
}
