/*
 * Preloaded into every program of a guest, through /etc/ld.so.preload so that it reaches the setuid sudo too. It
 * counts calls across processes in the file PLAN, and spoils the one whose number is written there: a call that the
 * plugin or the runner makes fails, or a call that changes the disk or starts a process kills the process group.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PLAN "/dev/shm/faults"

enum mode { MODE_OFF, MODE_FAIL, MODE_KILL, MODE_FAIL_LIBCONFIG };

/* tests/faults/__init__.py has the same layout. */
static struct plan {
    int mode, victim;
    atomic_int count;
    char spoiled[52]; /* the call's name */
} * plan;

__attribute__((constructor)) static void
map_plan(void)
{
    int fd = (int)syscall(SYS_openat, AT_FDCWD, PLAN, O_RDWR | O_CLOEXEC);
    void *mapped = fd < 0 ? MAP_FAILED : mmap(NULL, sizeof(*plan), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    plan = mapped == MAP_FAILED ? NULL : mapped;
    syscall(SYS_close, fd);
}

/* The plugin's and the runner's own calls count, and those that their pattern library makes for them. */
static bool
is_gates_call(const void *caller)
{
    Dl_info from;
    const char *program = program_invocation_short_name;
    return (strcmp(program, "sudo") == 0 || strcmp(program, "pkgwicket-run") == 0) && dladdr(caller, &from) &&
           (plan->mode == MODE_FAIL_LIBCONFIG
                ? strstr(from.dli_fname, "libconfig") != NULL
                : strstr(from.dli_fname, "pkgwicket") || strstr(from.dli_fname, "libpcre2"));
}

static bool
is_setups_step(void)
{
    const char *program = program_invocation_short_name;
    return strcmp(program, "pkgwicket") == 0 || strcmp(program, "dpkg") == 0;
}

static bool
spoils(const char *name, bool step, int reason, const void *caller)
{
    if (!plan ||
        !(plan->mode == MODE_KILL ? step && is_setups_step() : plan->mode != MODE_OFF && is_gates_call(caller)) ||
        ++plan->count != plan->victim)
        return false;
    (void)snprintf(plan->spoiled, sizeof(plan->spoiled), "%s in %s", name, program_invocation_short_name);
    if (plan->mode == MODE_KILL)
        kill(0, SIGKILL);
    errno = reason;
    return true;
}

/*
 * On the 64-bit machines that the guests run on, every one of these takes at most six words and returns one, so one
 * shape of function serves them all. Their own names are declared otherwise by libc, hence the labels.
 */
typedef long call(long, long, long, long, long, long);

#define WRAP(name, step, reason, failure)                                                                              \
    long wrap_##name(long a, long b, long c, long d, long e, long f) __asm__(#name);                                   \
    long wrap_##name(long a, long b, long c, long d, long e, long f)                                                   \
    {                                                                                                                  \
        static call *real;                                                                                             \
        if (spoils(#name, step, reason, __builtin_return_address(0)))                                                  \
            return failure;                                                                                            \
        real = real ? real : (call *)dlsym(RTLD_NEXT, #name);                                                          \
        return real(a, b, c, d, e, f);                                                                                 \
    }
#define STEP(name) WRAP(name, true, ENOSPC, -1)
#define CALL(name, reason) WRAP(name, false, reason, -1)
#define POINTER(name) WRAP(name, false, ENOMEM, 0)
#define LOOKUP(name) WRAP(name, false, ENOMEM, ENOMEM)

/* clang-format off */
POINTER(malloc) POINTER(calloc) POINTER(realloc) POINTER(opendir) POINTER(readdir) POINTER(mkdtemp)
POINTER(strdup) POINTER(realpath) POINTER(__realpath_chk)
LOOKUP(getpwuid_r) LOOKUP(getpwnam_r) LOOKUP(getgrgid_r)
STEP(rename) STEP(unlink) STEP(remove) STEP(symlink) STEP(link) STEP(mkdir) STEP(rmdir) STEP(mkostemp) STEP(fork)
CALL(open, EMFILE) CALL(__open_2, EMFILE) CALL(openat, EMFILE) CALL(pipe2, EMFILE) CALL(memfd_create, EMFILE)
CALL(signalfd, EMFILE) CALL(dup2, EMFILE) CALL(dup3, EMFILE) CALL(fcntl, EMFILE)
CALL(read, EIO) CALL(__read_chk, EIO) CALL(pread, EIO) CALL(lseek, EIO) CALL(stat, EIO) CALL(lstat, EIO)
CALL(fstat, EIO) CALL(readlink, EIO) CALL(chdir, EIO) CALL(fchmod, EIO) CALL(fchown, EIO) CALL(fsync, EIO)
CALL(write, ENOSPC) CALL(fallocate, ENOSPC) CALL(flock, ENOLCK) CALL(poll, ENOMEM) CALL(getrandom, ENOSYS)
CALL(socket, EMFILE) CALL(bind, EADDRINUSE) CALL(listen, EADDRINUSE) CALL(connect, ECONNREFUSED)
CALL(getsockname, ENOBUFS) CALL(getsockopt, ENOBUFS) CALL(setsockopt, ENOBUFS) CALL(send, ENOBUFS)
CALL(sendto, ENOBUFS) CALL(sendmsg, ENOBUFS) CALL(recv, ECONNRESET) CALL(recvmsg, ECONNRESET)
CALL(initgroups, ENOMEM) CALL(setresgid, EPERM) CALL(setresuid, EAGAIN) CALL(setsid, EPERM) CALL(setrlimit, EPERM)
CALL(execve, ENOMEM)
