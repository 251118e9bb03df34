/* The part of runner/manager.h that watches a running manager: its time, signals, and the end of what it says. */
#include "core/date.h"
#include "os/file.h"
#include "os/spawn.h"
#include "os/system.h"
#include "runner/manager.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { KEPT_OUTPUT = 32768, GRACE_MS = 5000 };

struct watch {
    struct job *job;
    struct launch *launch;
    pid_t pid;
    int output, signals, service;
    long long deadline;
    int stopped; /* the gate's exit status for having stopped it; 0 while it has not */
    bool spared; /* it was told to stop, but has to finish */
};

long long
manager_deadline(const struct job *job)
{
    time_t limit = job->step->elevated || job->request->tool ? job->policy->time_limit : 0;
    if (job->step->timeout && (!limit || job->step->timeout < limit))
        limit = job->step->timeout;
    return limit ? job->started + limit * 1000LL : 0;
}

/* A manager with the caller's own rights keeps its colours and progress bars, as it is given a terminal in turn. */
static bool
open_channel(bool terminal, int ends[2])
{
    struct termios mode;
    struct winsize size;
    if (terminal && tcgetattr(STDERR_FILENO, &mode) == 0 &&
        (ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) >= 0) {
        mode.c_oflag &= ~(tcflag_t)OPOST;
        if (unlockpt(ends[0]) == 0 && (ends[1] = ioctl(ends[0], TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC)) >= 0) {
            tcsetattr(ends[1], TCSANOW, &mode);
            if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
                ioctl(ends[1], TIOCSWINSZ, &size);
            return true;
        }
        close(ends[0]);
    }
    return pipe2(ends, O_CLOEXEC) == 0;
}

static bool
relay(struct watch *w)
{
    char chunk[8192];
    struct buf *kept = &w->launch->output;
    ssize_t n = read(w->output, chunk, sizeof(chunk));
    if (n <= 0) {
        if (n == 0 || (errno != EAGAIN && errno != EINTR))
            fd_close(&w->output);
        return false;
    }
    if (!w->launch->hushed)
        (void)!fd_write(STDERR_FILENO, chunk, (size_t)n);
    for (char *nul = chunk; (nul = memchr(nul, '\0', (size_t)(chunk + n - nul)));)
        *nul = ' ';
    if (kept->len > 2UL * KEPT_OUTPUT) {
        memmove(kept->data, kept->data + kept->len - KEPT_OUTPUT, KEPT_OUTPUT);
        kept->len = KEPT_OUTPUT;
    }
    buf_add(kept, chunk, (size_t)n);
    return true;
}

static void
send_signal(const struct watch *w, int number)
{
    kill(w->job->step->elevated ? -w->pid : w->pid, number);
}

/* Whoever makes the commit file first has won: apt's hook, and dpkg runs to its end; or the runner, and dpkg never
 * starts. */
static void
stop(struct watch *w, int status)
{
    if (w->stopped || w->spared)
        return;
    AUTO_CLOSE int fd =
        w->launch->commit_file ? open(w->launch->commit_file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    w->job->interrupted = true;
    w->spared = w->launch->commit_file && fd < 0 && file_exists(w->launch->commit_file);
    w->deadline = w->spared ? 0 : clock_ms() + GRACE_MS;
    if (w->spared) {
        say("dpkg has begun, and is left to finish so that no package stays half-configured.");
        return;
    }
    w->stopped = status;
    send_signal(w, w->job->step->ecosystem == ECO_APT ? SIGTERM : SIGINT); /* on which pip and npm roll back */
}

static void
on_signal(struct watch *w)
{
    struct signalfd_siginfo info;
    if (read(w->signals, &info, sizeof(info)) != sizeof(info) || info.ssi_signo == SIGCHLD || info.ssi_signo == SIGPIPE)
        return;
    if (w->job->step->elevated)
        stop(w, 128 + (int)info.ssi_signo);
    else if (info.ssi_code != SI_KERNEL) /* what the terminal sends, the manager has got itself */
        send_signal(w, (int)info.ssi_signo);
}

static void
on_deadline(struct watch *w)
{
    struct job *job = w->job;
    if (w->stopped) {
        send_signal(w, SIGKILL);
        w->deadline = 0;
        return;
    }
    stop(w, EXIT_TIME_LIMIT);
    if (w->stopped)
        PUSH(job->arena, job->notes,
             text_format(job->arena,
                         "stopped at the time limit of %s. Install fewer packages at once, or ask the operator to "
                         "raise time_limit.",
                         duration_words(job->arena, (manager_deadline(job) - job->started) / 1000)));
}

/* Without the service a manager would wait on the run's port for minutes. A program that it has started needs none. */
static void
on_service_lost(struct watch *w)
{
    w->service = -1;
    if (w->job->step->action == ACTION_EXECUTE || w->job->step->ecosystem == ECO_APT)
        return;
    job_fault(w->job, &(struct error){ "the service stopped during the install" });
    stop(w, EXIT_UNAVAILABLE);
}

static int
watch(struct watch *w)
{
    int status, reader = w->job->request->record_fd;
    for (pid_t ended; (ended = waitpid(w->pid, &status, WNOHANG)) != w->pid;) {
        struct pollfd ready[] = { { .fd = w->output, .events = POLLIN },
                                  { .fd = w->signals, .events = POLLIN },
                                  { .fd = w->service, .events = POLLIN },
                                  { .fd = reader && !w->job->interrupted ? reader : -1 } };
        long long left = w->deadline ? w->deadline - clock_ms() : 1000;
        if (ended < 0 && errno == ECHILD)
            return EXIT_UNAVAILABLE;
        if (left <= 0)
            on_deadline(w);
        poll(ready, COUNT(ready), left <= 0 ? 0 : left > 1000 ? 1000 : (int)left);
        if (ready[0].revents)
            relay(w);
        if (ready[1].revents)
            on_signal(w);
        if (ready[2].revents)
            on_service_lost(w);
        if (ready[3].revents) /* the tool's caller has gone: it cannot signal root, so that is how it cancels */
            stop(w, 128 + SIGHUP);
    }
    for (int chunks = 0; w->output >= 0 && chunks < 1000 && relay(w); chunks++)
        continue;
    if (w->stopped && w->job->step->elevated)
        send_signal(w, SIGKILL); /* its helpers */
    w->job->signal = WIFSIGNALED(status) && !w->stopped ? WTERMSIG(status) : 0;
    return w->stopped && (status || w->stopped == EXIT_UNAVAILABLE) ? w->stopped : spawn_status(status);
}

int
manager_run(struct job *job, struct launch *launch)
{
    static const int watched[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE };
    struct arena *a = job->arena;
    bool elevated = job->step->elevated, listening = launch->hushed || job->step->action != ACTION_EXECUTE;
    struct spawn spawn = {
        .argv = manager_argv(job), .env = job->env, .clean = elevated, .cwd = elevated ? "/" : NULL
    };
    struct error error;
    sigset_t signals;
    strv_extend(a, &spawn.argv, launch->args);
    launch->output = (struct buf){ .arena = a };
    buf_clear(&launch->output);
    if (job->interrupted)
        return EXIT_TIME_LIMIT;

    /* They stay blocked afterwards: the record is still to be written. */
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT(watched); i++)
        sigaddset(&signals, watched[i]);
    (void)signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    int ends[2] = { -1, -1 };
    AUTO_CLOSE int signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    struct watch w = { job, launch, -1, -1, signal_fd, job->client.fd ? job->client.fd : -1, manager_deadline(job),
                       0,   false };
    if (signal_fd < 0 ||
        (listening && (!open_channel(!elevated && !launch->hushed, ends) || fcntl(ends[0], F_SETFL, O_NONBLOCK) < 0))) {
        error_from_errno(&error, "watch the manager");
    } else {
        spawn.in = elevated || launch->hushed ? SPAWN_NULL : 0;
        spawn.err = listening ? ends[1] : 0;
        spawn.out = launch->hushed ? ends[1] : 0;
        w.pid = spawn_start(&spawn, &error);
    }
    fd_close(&ends[1]);
    w.output = ends[0];
    if (w.pid > 0 && !launch->unlogged)
        PUSH(a, job->record.run, launch->shown.n ? launch->shown : spawn.argv);
    int status = w.pid > 0 ? watch(&w) : job_fault(job, &error) + EXIT_UNAVAILABLE;
    fd_close(&w.output);
    return status;
}

void
manager_pass_on_signal(const struct job *job)
{
    sigset_t none;
    sigemptyset(&none);
    if (job->signal && !job->step->elevated && !job->filed.n) {
        (void)signal(job->signal, SIG_DFL);
        sigprocmask(SIG_SETMASK, &none, NULL);
        (void)raise(job->signal);
    }
}
