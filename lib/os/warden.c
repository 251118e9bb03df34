#include "lib/os/warden.h"

#include "lib/os/builder.h"
#include "lib/os/system.h"
#include "lib/os/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHANNEL_FD = 3, OUT_OF_TIME = 124, CANNOT_RUN = 126, TICK_MS = 1000, HANDOVER_MS = 30000 };

struct ward {
    const struct spawn *spawn;
    const struct sandbox *sandbox;
    long long deadline;
    pid_t parent;
};

static int
give_up(const struct error *error)
{
    say("%s.", error->text);
    return CANNOT_RUN;
}

/* In the child, which is the build user already. */
static int
enter_and_run(void *argument)
{
    SCRATCH(scratch);
    const struct ward *ward = argument;
    struct error error;
    int listener;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!sandbox_enter(ward->sandbox, &listener, &error))
        return give_up(&error);
    if (!wire_send(CHANNEL_FD, json_object(&scratch), listener))
        return CANNOT_RUN;
    close(CHANNEL_FD);
    fd_close(&listener);

    int status = spawn_exec(ward->spawn->argv, ward->spawn->env);
    say("the build user cannot run %s: %s.", ward->spawn->argv.v[0], strerror(errno));
    return status;
}

/*
 * Landlock's rules name a port and not a host, and old kernels have none. This socket sends on loopback alone, and
 * drops every packet that does not come from the gate. Without a capability neither can be undone.
 */
static int
socket_for_gate(int port, int flags)
{
    struct sock_filter only_from_gate[] = {
        BPF_STMT(BPF_LD | BPF_H | BPF_ABS, 0), /* the source's port */
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)port, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (unsigned)(SKF_NET_OFF + 12)), /* its address */
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, INADDR_LOOPBACK, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, ~0U),
        BPF_STMT(BPF_RET | BPF_K, 0),
    };
    const struct sock_fprog filter = { COUNT(only_from_gate), only_from_gate };
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
    if (fd < 0)
        return -1;
    if (setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof("lo")) < 0 ||
        setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)) < 0 ||
        setsockopt(fd, SOL_SOCKET, SO_LOCK_FILTER, &(int){ 1 }, sizeof(int)) < 0)
        fd_close(&fd);
    return fd;
}

/* Only the call's three numbers are read, never the program's memory. */
static void
answer_socket_call(int listener, int port)
{
    struct seccomp_notif call = { 0 };
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
        return;
    int family = (int)call.data.args[0], type = (int)call.data.args[1], protocol = (int)call.data.args[2];
    bool tcp = family == AF_INET && (type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC)) == SOCK_STREAM &&
               (protocol == 0 || protocol == IPPROTO_TCP);

    AUTO_CLOSE int fd = tcp ? socket_for_gate(port, type & SOCK_NONBLOCK) : -1;
    struct seccomp_notif_addfd grant = { .id = call.id, .flags = SECCOMP_ADDFD_FLAG_SEND, .srcfd = (unsigned)fd };
    if (type & SOCK_CLOEXEC)
        grant.newfd_flags = O_CLOEXEC;
    if (fd >= 0 && ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD, &grant) >= 0)
        return;
    struct seccomp_notif_resp refusal = { .id = call.id, .error = tcp ? -errno : -EACCES };
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &refusal);
}

/* The program's exit status, or -1 while it runs. What it has orphaned is collected on the way. */
static int
collect(pid_t program)
{
    int status;
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
        if (ended == program)
            return spawn_status(status);
    return -1;
}

static int
watch(pid_t program, int signals, int listener, const struct ward *ward)
{
    struct pollfd ready[] = { { .fd = signals, .events = POLLIN }, { .fd = listener, .events = POLLIN } };
    int status = -1;
    while (status < 0) {
        if (ward->deadline && clock_ms() > ward->deadline)
            return OUT_OF_TIME;
        if (poll(ready, COUNT(ready), TICK_MS) <= 0)
            continue;
        if (ready[1].revents & POLLIN)
            answer_socket_call(listener, ward->sandbox->gate_port);
        else if (ready[1].revents)
            ready[1].fd = -1;

        struct signalfd_siginfo info;
        if (!ready[0].revents || read(signals, &info, sizeof(info)) != sizeof(info))
            continue;
        status = info.ssi_signo == SIGCHLD ? collect(program) : 128 + (int)info.ssi_signo;
    }
    return status;
}

/* Every process of the sandbox becomes this one's child in the end, so when it has none, all have ended. */
static void
end_everything(const struct user *user)
{
    while (waitpid(-1, NULL, WNOHANG) >= 0) {
        builder_end_processes(user);
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
        usleep(1000);
    }
}

static int
open_signals(void)
{
    static const int numbers[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP };
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT(numbers); i++)
        sigaddset(&set, numbers[i]);
    (void)signal(SIGPIPE, SIG_IGN);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return signalfd(-1, &set, SFD_CLOEXEC);
}

static int
warden_main(void *argument)
{
    SCRATCH(scratch);
    const struct ward *ward = argument;
    struct error error;
    int channel[2];
    int signals = open_signals();
    prctl(PR_SET_NAME, "pkgwicket-ward");
    if (signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 || prctl(PR_SET_PDEATHSIG, SIGTERM) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) < 0) {
        error_from_errno(&error, "watch over the sandbox");
        return give_up(&error);
    }
    if (getppid() != ward->parent)
        return CANNOT_RUN;

    const struct spawn child = { .function = enter_and_run,
                                 .argument = argument,
                                 .user = ward->spawn->user,
                                 .cwd = ward->spawn->cwd,
                                 .clean = true,
                                 .passed = { channel[1] } };
    pid_t program = spawn_start(&child, &error);
    close(channel[1]);
    if (program < 0)
        return give_up(&error);

    int listener = -1, status = CANNOT_RUN;
    if (wire_receive(&scratch, channel[0], clock_ms() + HANDOVER_MS, &listener))
        status = watch(program, signals, listener, ward);
    end_everything(ward->spawn->user);
    return status;
}

pid_t
warden_start(const struct spawn *spawn, const struct sandbox *sandbox, long long deadline, struct error *error)
{
    struct ward ward = { spawn, sandbox, deadline, getpid() };
    const struct spawn warden = { .function = warden_main,
                                  .argument = &ward,
                                  .in = SPAWN_NULL,
                                  .out = spawn->out,
                                  .err = spawn->err,
                                  .clean = true };
    return spawn_start(&warden, error);
}
