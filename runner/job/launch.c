/* The part of runner/job/manager.h that watches a running manager: its time, signals, and the end of what it says. */
#include "lib/base/date.h"
#include "lib/os/file.h"
#include "lib/os/spawn.h"
#include "lib/os/system.h"
#include "lib/os/warden.h"
#include "registry/apt/names.h"
#include "runner/job/manager.h"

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
    int printed; /* the standard output of a process in a stage, which gets none of the caller's descriptors */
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
    if (!w->launch->hushed && !w->launch->withheld)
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

static bool
relay_printed(struct watch *w)
{
    char chunk[8192];
    ssize_t n = read(w->printed, chunk, sizeof(chunk));
    if (n > 0)
        (void)!fd_write(STDOUT_FILENO, chunk, (size_t)n);
    else if (n == 0 || (errno != EAGAIN && errno != EINTR))
        fd_close(&w->printed);
    return n > 0;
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
    send_signal(w, w->job->step->ecosystem == &apt_ecosystem ? SIGTERM : SIGINT); /* on which pip and npm roll back */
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
    if (w->job->step->action == ACTION_EXECUTE || w->job->step->ecosystem == &apt_ecosystem)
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
                                  { .fd = reader && !w->job->interrupted ? reader : -1 },
                                  { .fd = w->printed, .events = POLLIN } };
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
        if (ready[4].revents)
            relay_printed(w);
    }
    for (int chunks = 0; w->printed >= 0 && chunks < 1000 && relay_printed(w); chunks++)
        continue;
    for (int chunks = 0; w->output >= 0 && chunks < 1000 && relay(w); chunks++)
        continue;
    if (w->stopped && w->job->step->elevated)
        send_signal(w, SIGKILL); /* its helpers */
    w->job->signal = WIFSIGNALED(status) && !w->stopped ? WTERMSIG(status) : 0;
    return w->stopped && (status || w->stopped == EXIT_UNAVAILABLE) ? w->stopped : spawn_status(status);
}

static sigset_t
watched_signals(void)
{
    static const int watched[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE };
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT(watched); i++)
        sigaddset(&signals, watched[i]);
    return signals;
}

void
manager_block_signals(const sigset_t *base)
{
    sigset_t signals = watched_signals();
    sigorset(&signals, &signals, base);
    sigprocmask(SIG_SETMASK, &signals, NULL);
}

static struct spawn
spawn_for(struct job *job, const struct launch *launch)
{
    bool elevated = job->step->elevated;
    if (launch->sandbox)
        return (struct spawn){ .argv = launch->argv, .env = launch->env, .cwd = launch->cwd, .user = launch->user };
    struct spawn spawn = { .argv = manager_argv(job), .env = job->env, .passed = { launch->inherited } };
    strv_extend(job->arena, &spawn.argv, launch->args);
    spawn.clean = elevated;
    spawn.cwd = elevated ? "/" : NULL;
    spawn.in = elevated || launch->hushed ? SPAWN_NULL : 0;
    return spawn;
}

static bool
listen_to(bool terminal, int *ours, int *theirs)
{
    int ends[2];
    if (!open_channel(terminal, ends))
        return false;
    *ours = ends[0];
    *theirs = ends[1];
    return fcntl(*ours, F_SETFL, O_NONBLOCK) == 0;
}

static bool
start(struct watch *w, struct spawn spawn, struct error *error)
{
    const struct launch *launch = w->launch;
    const struct step *step = w->job->step;
    AUTO_CLOSE int err = -1;
    AUTO_CLOSE int out = -1;
    if (step->elevated && step->ecosystem != &apt_ecosystem && !launch->sandbox)
        return FAIL(error, "root runs no manager but apt");
    if (w->signals < 0)
        return FAIL_ERRNO(error, "watch the manager");
    if (launch->hushed || step->action != ACTION_EXECUTE) {
        if (!listen_to(!step->elevated && !launch->hushed, &w->output, &err))
            return FAIL_ERRNO(error, "watch the manager");
        spawn.err = err;
    }
    if (launch->hushed) {
        spawn.out = err;
    } else if (launch->sandbox) {
        if (!listen_to(false, &w->printed, &out))
            return FAIL_ERRNO(error, "watch the manager");
        spawn.out = out;
    }
    if (!launch->sandbox) {
        w->pid = spawn_start(&spawn, error);
        return w->pid > 0;
    }
    /* A caller who reads no output keeps the runner from looking at its clock, so the warden has one too. */
    long long last_moment = w->deadline ? w->deadline + GRACE_MS : 0;
    w->pid = warden_start(&spawn, launch->sandbox, last_moment, error);
    return w->pid > 0;
}

int
manager_run(struct job *job, struct launch *launch)
{
    struct spawn spawn = spawn_for(job, launch);
    launch->output = (struct buf){ .arena = job->arena };
    buf_clear(&launch->output);
    if (job->interrupted)
        return EXIT_TIME_LIMIT;

    /* They stay blocked afterwards: the record is still to be written. */
    sigset_t signals = watched_signals();
    (void)signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    AUTO_CLOSE int signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    struct watch w = { .job = job,
                       .launch = launch,
                       .output = -1,
                       .signals = signal_fd,
                       .service = job->client.fd ? job->client.fd : -1,
                       .printed = -1,
                       .deadline = manager_deadline(job) };
    struct error error;
    int status = EXIT_UNAVAILABLE;
    if (start(&w, spawn, &error)) {
        if (!launch->unlogged)
            PUSH(job->arena, job->record.run, launch->shown.n ? launch->shown : spawn.argv);
        status = watch(&w);
    } else {
        job_fault(job, &error);
    }
    fd_close(&w.output);
    fd_close(&w.printed);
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
