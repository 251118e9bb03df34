/* The seccomp half of lib/os/sandbox.h: what Landlock does not cover. */
#include "lib/os/sandbox.h"
#include "lib/os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

enum { ABI_TRUNCATE = 3, SOCKET_TYPE_MASK = 0xf };

/* The kernel ignores the upper half of an int, so a comparison must too. */
#define INT_IS(argument, value) SCMP_CMP((argument), SCMP_CMP_MASKED_EQ, 0xffffffff, (value))
#define HAS_BITS(argument, mask, value) SCMP_CMP((argument), SCMP_CMP_MASKED_EQ, (mask), (value))

/* Ways past the other rules, into other processes, or to leave something behind. */
static const char never[] = "io_uring_setup io_uring_enter io_uring_register ptrace process_vm_readv process_vm_writev "
                            "pidfd_getfd setns unshare bpf perf_event_open userfaultfd add_key request_key keyctl "
                            "shmget shmat msgget msgsnd msgrcv semget mq_open";

struct filter {
    scmp_filter_ctx context;
    int failure; /* a negative errno, or 0 */
};

static void
add_rule(struct filter *f, uint32_t action, const char *call, const struct scmp_arg_cmp *condition)
{
    if (!f->failure)
        f->failure = seccomp_rule_add_array(f->context, action, seccomp_syscall_resolve_name(call), condition ? 1 : 0,
                                            condition);
}

static void
deny(struct filter *f, const char *calls, unsigned reason)
{
    SCRATCH(scratch);
    strv names = text_split(&scratch, calls, " ");
    EACH (name, names)
        add_rule(f, SCMP_ACT_ERRNO(reason), *name, NULL);
}

static void
deny_if(struct filter *f, const char *call, struct scmp_arg_cmp condition)
{
    add_rule(f, SCMP_ACT_ERRNO(EACCES), call, &condition);
}

static void
restrict_processes(struct filter *f, const struct sandbox *sandbox)
{
    deny(f, never, EPERM);
    deny(f, "clone3", ENOSYS); /* its flags are out of a filter's sight; libc then uses clone */
    deny_if(f, "clone", HAS_BITS(0, CLONE_NEWUSER, CLONE_NEWUSER));
    deny_if(f, "ioctl", INT_IS(1, TIOCSTI));
    deny_if(f, "ioctl", INT_IS(1, TIOCLINUX));
    if (sandbox->no_children) {
        deny(f, "fork vfork", EACCES);
        deny_if(f, "clone", HAS_BITS(0, CLONE_THREAD, 0));
    }
    if (sandbox->no_exec)
        deny(f, "execve execveat", EACCES);
}

/* Before Landlock knows truncation, a file that can only be read can still be emptied. */
static void
restrict_truncation(struct filter *f)
{
    deny(f, "truncate", EACCES);
    deny(f, "openat2", ENOSYS);
    deny_if(f, "open", HAS_BITS(1, O_TRUNC | O_ACCMODE, O_TRUNC | O_RDONLY));
    deny_if(f, "open", HAS_BITS(1, O_TRUNC | O_ACCMODE, O_TRUNC | O_ACCMODE));
    deny_if(f, "openat", HAS_BITS(2, O_TRUNC | O_ACCMODE, O_TRUNC | O_RDONLY));
    deny_if(f, "openat", HAS_BITS(2, O_TRUNC | O_ACCMODE, O_TRUNC | O_ACCMODE));
}

static void
allow_only_tcp(struct filter *f)
{
    deny_if(f, "socket", SCMP_A0(SCMP_CMP_NE, AF_INET));
    deny_if(f, "socket", SCMP_A2(SCMP_CMP_GT, IPPROTO_TCP));
    for (unsigned type = 0; type <= SOCKET_TYPE_MASK; type++)
        if (type != SOCK_STREAM)
            deny_if(f, "socket", HAS_BITS(1, SOCKET_TYPE_MASK, type));
}

/* A resolver asks the kernel for the machine's addresses through netlink. */
static void
allow_only_internet(struct filter *f)
{
    deny_if(f, "socket", SCMP_A0(SCMP_CMP_GT, AF_NETLINK));
    for (unsigned family = 0; family < AF_NETLINK; family++)
        if (family != AF_INET && family != AF_INET6)
            deny_if(f, "socket", SCMP_A0(SCMP_CMP_EQ, family));
}

static void
restrict_network(struct filter *f, enum sandbox_network network, bool listening)
{
    if (network == SANDBOX_ALL_SOCKETS)
        return;
    /* One end of a pair of datagram sockets can send to any Unix socket. */
    deny_if(f, "socketpair", HAS_BITS(1, SOCKET_TYPE_MASK, SOCK_DGRAM));
    deny_if(f, "socketpair", HAS_BITS(1, SOCKET_TYPE_MASK, SOCK_RAW));
    deny_if(f, "socketpair", SCMP_A0(SCMP_CMP_NE, AF_UNIX));
    if (network == SANDBOX_INTERNET) {
        allow_only_internet(f);
        return;
    }

    /* These connect without connect(), which is all that Landlock watches. */
    deny_if(f, "sendto", HAS_BITS(3, MSG_FASTOPEN, MSG_FASTOPEN));
    deny_if(f, "sendmsg", HAS_BITS(2, MSG_FASTOPEN, MSG_FASTOPEN));
    deny_if(f, "sendmmsg", HAS_BITS(3, MSG_FASTOPEN, MSG_FASTOPEN));
    deny(f, "listen", EACCES);
    if (network == SANDBOX_NO_NETWORK)
        deny(f, "socket", EACCES);
    else if (listening)
        add_rule(f, SCMP_ACT_NOTIFY, "socket", NULL);
    else
        allow_only_tcp(f);
}

/* Returns a negative errno, or 0. */
static int
load(const struct sandbox *sandbox, int abi, int *listener)
{
    struct filter f = { .context = seccomp_init(SCMP_ACT_ALLOW) };
    if (!f.context)
        return -ENOMEM;
    f.failure = seccomp_attr_set(f.context, SCMP_FLTATR_API_SYSRAWRC, 1);
    restrict_processes(&f, sandbox);
    if (abi < ABI_TRUNCATE)
        restrict_truncation(&f);
    restrict_network(&f, sandbox->network, listener != NULL);

    if (!f.failure)
        f.failure = seccomp_load(f.context);
    if (!f.failure && listener)
        *listener = seccomp_notify_fd(f.context);
    seccomp_release(f.context);
    return f.failure;
}

bool
sandbox_restrict_calls(const struct sandbox *sandbox, int abi, int *listener, struct error *error)
{
    bool listening = sandbox->network == SANDBOX_GATE_ONLY && abi >= SANDBOX_OLDEST_ABI;
    int failure = load(sandbox, abi, listening ? listener : NULL);
    /* A process can have one listener, and some container runtimes have taken it. Landlock's rule on ports remains. */
    if (failure == -EBUSY)
        failure = load(sandbox, abi, NULL);
    errno = -failure;
    return !failure || FAIL_ERRNO(error, "load the sandbox's filter");
}
