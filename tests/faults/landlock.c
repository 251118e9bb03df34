/* Preloaded into every program of a guest. The kernel then seems to have the Landlock that /etc/landlock-abi names. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef long call(long, long, long, long, long, long, long);

static long
pretended_abi(void)
{
    char digit = '0';
    int fd = open("/etc/landlock-abi", O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, &digit, 1) != 1)
        _exit(125);
    close(fd);
    return digit - '0';
}

long wrap_syscall(long number, long a, long b, long c, long d, long e, long f) __asm__("syscall");

long
wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_landlock_create_ruleset && pretended_abi() == 0) {
        errno = ENOSYS;
        return -1;
    }
    if (number == SYS_landlock_create_ruleset && (unsigned)c == LANDLOCK_CREATE_RULESET_VERSION)
        return pretended_abi();
    return ((call *)dlsym(RTLD_NEXT, "syscall"))(number, a, b, c, d, e, f);
}
