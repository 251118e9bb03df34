#include "lib/os/spawn.h"

#include "lib/os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPORT_FD = 5, MAX_OUTPUT = 128 << 20 };

bool
spawn_restore_limits(struct error *error)
{
    static const struct {
        int resource;
        rlim_t least, enough;
        const char *name;
    } limits[] = {
        { RLIMIT_FSIZE, 64 << 20, RLIM_INFINITY, "file size" }, { RLIMIT_AS, 256 << 20, RLIM_INFINITY, "memory" },
        { RLIMIT_DATA, 256 << 20, RLIM_INFINITY, "data size" }, { RLIMIT_CPU, 60, RLIM_INFINITY, "processor time" },
        { RLIMIT_NPROC, 0, RLIM_INFINITY, "processes" },        { RLIMIT_NOFILE, 64, 8192, "open files" },
        { RLIMIT_STACK, 1 << 20, 8 << 20, "stack size" }
    };
    for (size_t i = 0; i < COUNT(limits); i++) {
        struct rlimit limit;
        if (getrlimit((unsigned)limits[i].resource, &limit) < 0)
            return FAIL_ERRNO(error, "read the limit on %s", limits[i].name);
        if (limit.rlim_max < limits[i].least)
            return FAIL(error, "the hard limit on %s is too low to install safely", limits[i].name);
        limit.rlim_cur = limit.rlim_max < limits[i].enough ? limit.rlim_max : limits[i].enough;
        if (setrlimit((unsigned)limits[i].resource, &limit) < 0)
            return FAIL_ERRNO(error, "restore the limit on %s", limits[i].name);
    }
    return true;
}

static void
close_from(int first)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, ~0U, 0) == 0)
        return;
#endif
    for (long fd = sysconf(_SC_OPEN_MAX); fd-- > first;)
        close((int)fd);
}

/* Everything is first moved out of the way, so that no descriptor overwrites another. */
static bool
arrange_descriptors(const struct spawn *s, int *report)
{
    bool closing = s->clean || s->user;
    int wanted[] = { s->in, s->out, s->err, s->passed[0], s->passed[1], closing ? *report : 0 };
    for (size_t i = 0; i < COUNT(wanted); i++) {
        int fd = wanted[i] == SPAWN_NULL ? open("/dev/null", O_RDWR | O_CLOEXEC) : wanted[i];
        if (wanted[i] && (fd < 0 || (wanted[i] = fcntl(fd, F_DUPFD_CLOEXEC, 10)) < 0))
            return false;
    }
    for (int i = 0; i < (int)COUNT(wanted); i++) {
        if (wanted[i] && dup3(wanted[i], i, i == REPORT_FD ? O_CLOEXEC : 0) < 0)
            return false;
        if (!wanted[i] && closing && i > STDERR_FILENO)
            close(i);
    }
    if (closing) {
        *report = REPORT_FD;
        close_from(REPORT_FD + 1);
    }
    return true;
}

static void
reset_signals(bool all)
{
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction old;
        if (sigaction(number, NULL, &old) == 0 && (all || old.sa_handler != SIG_IGN))
            (void)signal(number, SIG_DFL);
    }
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void
child(const struct spawn *s, int report)
{
    reset_signals(s->clean);
    if (s->clean)
        umask(022);
    if (arrange_descriptors(s, &report) && (!s->clean || setsid() >= 0) && (!s->user || user_become(s->user)) &&
        (!s->cwd || chdir(s->cwd) == 0)) {
        if (s->function) {
            close(report);
            _exit(s->function(s->argument));
        }
        spawn_exec(s->argv, s->env);
    }
    int reason = errno;
    (void)!fd_write(report, &reason, sizeof(reason));
    _exit(127);
}

int
spawn_exec(strv argv, strv env)
{
    static char *const empty[] = { NULL };
    execve(argv.v[0], (char *const *)argv.v, env.v ? (char *const *)env.v : empty);
    return errno == ENOENT ? 127 : 126;
}

pid_t
spawn_start(const struct spawn *s, struct error *error)
{
    const char *what = s->function ? "a process" : s->argv.v[0];
    int report[2], reason = 0;
    if (pipe2(report, O_CLOEXEC) < 0) {
        error_from_errno(error, "start %s", what);
        return -1;
    }
    pid_t pid = fork();
    if (pid == 0) {
        close(report[0]);
        child(s, report[1]);
    }
    reason = pid < 0 ? errno : 0;
    close(report[1]);
    while (pid > 0 && read(report[0], &reason, sizeof(reason)) < 0 && errno == EINTR)
        continue;
    close(report[0]);
    if (!reason)
        return pid;
    if (pid > 0)
        spawn_wait(pid);
    errno = reason;
    error_from_errno(error, "start %s", what);
    return -1;
}

int
spawn_status(int wait_status)
{
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

int
spawn_wait(pid_t pid)
{
    int status;
    while (waitpid(pid, &status, 0) < 0)
        if (errno != EINTR)
            return 127;
    return spawn_status(status);
}

int
spawn_wait_unless_stopped(pid_t pid)
{
    int status;
    while (waitpid(pid, &status, WUNTRACED) < 0)
        if (errno != EINTR)
            return 127;
    if (!WIFSTOPPED(status))
        return spawn_status(status);
    kill(pid, SIGKILL);
    return spawn_wait(pid);
}

static bool
drain(int fd, long long deadline, struct buf *output)
{
    char chunk[16384];
    while (output->len < MAX_OUTPUT && fd_wait(fd, POLLIN, deadline)) {
        ssize_t n = read(fd, chunk, sizeof(chunk));
        if (n == 0 || (n < 0 && errno != EINTR))
            return n == 0;
        buf_add(output, chunk, n > 0 ? (size_t)n : 0);
    }
    return false;
}

int
spawn_capture(struct spawn spawn, int seconds, struct buf *output, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0) {
        error_from_errno(error, "make a pipe");
        return -1;
    }
    AUTO_CLOSE int from = ends[0];
    spawn.out = ends[1];
    spawn.err = spawn.err == SPAWN_CAPTURED ? ends[1] : spawn.err;
    pid_t pid = spawn_start(&spawn, error);
    close(ends[1]);
    if (pid < 0)
        return -1;
    if (drain(from, clock_ms() + seconds * 1000LL, output))
        return spawn_wait(pid);
    error_from_errno(error, "get an answer from %s", spawn.function ? "a process" : spawn.argv.v[0]);
    kill(spawn.clean ? -pid : pid, SIGKILL);
    spawn_wait(pid);
    return -1;
}

bool
spawn_quietly(struct spawn spawn, int seconds, struct error *error)
{
    SCRATCH(scratch);
    struct buf output = { .arena = &scratch };
    spawn.in = spawn.in ? spawn.in : SPAWN_NULL;
    spawn.err = SPAWN_CAPTURED;
    int status = spawn_capture(spawn, seconds, &output, error);
    const char *words = text_trim(&scratch, buf_text(&output) + (output.len > 400 ? output.len - 400 : 0));
    if (status > 0)
        error_set(error, "%s failed: %s", text_basename(spawn.argv.v[0]), text_replace(&scratch, words, "\n", " "));
    return status == 0;
}
