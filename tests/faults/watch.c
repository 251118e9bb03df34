/* Preloaded into every program of a guest. It notes each one that starts with a real or an effective user id of 0. */
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

__attribute__((constructor)) static void
note_program(void)
{
    if (getuid() != 0 && geteuid() != 0)
        return;
    char path[PATH_MAX];
    ssize_t len = readlink("/proc/self/exe", path, sizeof(path) - 1);
    int fd = open("/dev/shm/root-programs", O_WRONLY | O_APPEND | O_CLOEXEC);
    if (len < 0 || fd < 0)
        _exit(125);
    path[len++] = '\n';
    if (write(fd, path, (size_t)len) != len)
        _exit(125);
    close(fd);
}
