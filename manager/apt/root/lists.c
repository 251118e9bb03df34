/* apt's lists and locks: the lists are fetched when they are missing or stale, and only then. */
#include "lib/base/date.h"
#include "lib/base/url.h"
#include "lib/os/file.h"
#include "lib/os/system.h"
#include "lib/state/daemon.h"
#include "lib/state/layout.h"
#include "manager/apt/grammar/grammar.h"
#include "manager/apt/root/driver.h"
#include "registry/apt/names.h"
#include "registry/apt/sources.h"
#include "runner/job/manager.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LISTS "/var/lib/apt/lists"

static const char *
stamp_path(struct arena *a)
{
    return text_path(a, layout()->cache, "lists-fetched");
}

static long long
changed_ms(const char *path)
{
    struct stat st;
    return stat(path, &st) == 0 ? st.st_mtim.tv_sec * 1000LL + st.st_mtim.tv_nsec / 1000000 : 0;
}

bool
apt_lists_exist(struct arena *a)
{
    return file_glob(a, LISTS "/*_Packages*").n > 0;
}

/* A list's own time is its server's. The folder's is when one last changed, and the stamp's when the gate last looked.
 */
bool
apt_lists_are_stale(struct arena *a)
{
    long long folder = changed_ms(LISTS), stamp = changed_ms(stamp_path(a)), fetched = folder > stamp ? folder : stamp,
              age = time(NULL) - fetched / 1000;
    strv inputs = apt_sources_files(a);
    strv_extend(a, &inputs, STRV(a, "/etc/apt/sources.list.d", "/var/lib/dpkg/arch"));
    EACH (input, inputs)
        if (changed_ms(*input) > fetched && changed_ms(*input) / 1000 <= time(NULL) + 1)
            return true;
    return !apt_lists_exist(a) || age > DAY || age < -DAY;
}

void
apt_lists_mark_fetched(struct arena *a)
{
    AUTO_CLOSE int fd = open(stamp_path(a), O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    if (fd >= 0)
        futimens(fd, NULL);
}

bool
apt_lists_fetch(struct job *job, struct error *error)
{
    struct arena *a = job->arena;
    struct launch launch = { .args = STRV(a, "update", "-qq", "-oAPT::Update::Error-Mode=any", "-oAcquire::Retries=0",
                                          "-oAcquire::http::Timeout=5", "-oAcquire::https::Timeout=5"),
                             .hushed = true,
                             .unlogged = true };
    strv cache = apt_cache_settings(a);
    EACH (setting, cache)
        PUSH(a, launch.args, text_format(a, "-o%s", *setting));
    if (manager_run(job, &launch) == 0) {
        apt_lists_mark_fetched(a);
        return true;
    }
    const char *words = text_or(strstr(launch.output.data, "E: "), launch.output.data);
    return FAIL(error, "apt's lists cannot be fetched: %.*s", (int)strcspn(words, "\n"), words);
}

static bool
is_locked(const char *path)
{
    struct flock probe = { .l_type = F_WRLCK };
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && fcntl(fd, F_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}

int
apt_wait_for_locks(struct job *job)
{
    struct error error;
    int fd = open(text_path(job->arena, layout()->run, "apt.lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        error_from_errno(&error, "lock %s", layout()->run);
    for (int waits = 0; fd >= 0; waits++, usleep(50000)) {
        if (flock(fd, LOCK_EX | LOCK_NB) == 0 && !is_locked("/var/lib/dpkg/lock-frontend") &&
            !is_locked("/var/lib/dpkg/lock") && !is_locked(LISTS "/lock") && !is_locked("/var/cache/apt/archives/lock"))
            return fd;
        if (waits == 20)
            say("waiting for another apt or dpkg to finish.");
        if (manager_deadline(job) && clock_ms() > manager_deadline(job)) {
            error_set(&error, "another apt or dpkg has held its lock for the whole time limit");
            fd_close(&fd);
        }
    }
    job_fault(job, &error);
    return -1;
}

int
apt_lists_main(struct arena *a, const struct request *request)
{
    struct step step = { .grammar = &apt_grammar,
                         .frontend = &apt_frontend,
                         .ecosystem = &apt_ecosystem,
                         .program = STRV(a, "apt-get"),
                         .elevated = true };
    struct job job = job_start(a, request, &step);
    struct error error = { "apt is busy" };
    strv options;
    AUTO_CLOSE int lock = daemon_make_folders(&error) && manager_argv(&job).n ? apt_wait_for_locks(&job) : -1;
    bool ok = lock >= 0 && apt_prepare(&job, &options) && (!apt_lists_are_stale(a) || apt_lists_fetch(&job, &error));
    job_release(&job);
    if (!ok)
        say_text(text_printable(a, url_redact(a, error.text)));
    return ok ? 0 : EXIT_UNAVAILABLE;
}
