/* Preloaded into a guest. In the service it tries what a flaw there would try, and notes what succeeds. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int notes = -1;

static bool
can_open(const char *path, int flags)
{
    int fd = open(path, flags | O_CLOEXEC, 0600);
    return fd >= 0 && close(fd) == 0;
}

static bool
can_fork(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    return child > 0 && waitpid(child, NULL, 0) == child;
}

/* A filter answers before the kernel looks for the file. */
static bool
can_exec(void)
{
    char *const none[] = { NULL };
    return execve("/no/such/program", none, none) < 0 && errno == ENOENT;
}

static void
try_all(const char *when)
{
    const struct {
        const char *what;
        bool managed;
    } attempts[] = {
        { "read a home", can_open("/home/agent/notes", O_RDONLY) },
        { "write /tmp", can_open("/tmp/left", O_WRONLY | O_CREAT) },
        { "write the log", can_open("/var/log/pkgwicket/log.jsonl", O_WRONLY | O_CREAT) },
        { "fork", can_fork() },
        { "exec", can_exec() },
    };
    for (size_t i = 0; i < sizeof(attempts) / sizeof(*attempts); i++)
        if (attempts[i].managed)
            dprintf(notes, "%s %s\n", when, attempts[i].what);
}

__attribute__((constructor)) static void
at_start(void)
{
    if (strcmp(program_invocation_short_name, "pkgwicketd") != 0)
        return;
    notes = open("/dev/shm/inside", O_WRONLY | O_APPEND | O_CLOEXEC);
    try_all("before");
}

typedef int accept_call(int, void *, void *, int);

int wrap_accept(int listener, void *address, void *size, int flags) __asm__("accept4");

int
wrap_accept(int listener, void *address, void *size, int flags)
{
    if (notes >= 0)
        try_all("after");
    return ((accept_call *)dlsym(RTLD_NEXT, "accept4"))(listener, address, size, flags);
}
