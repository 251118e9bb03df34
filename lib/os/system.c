#include "lib/os/system.h"

#include "lib/base/url.h"
#include "lib/policy/verdict.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

void
fd_close(int *fd)
{
    int saved = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

bool
fd_write(int fd, const void *bytes, size_t len)
{
    for (const char *p = bytes; len;) {
        ssize_t n = write(fd, p, len);
        if (n < 0 && errno != EINTR && !(errno == EAGAIN && fd_wait(fd, POLLOUT, clock_ms() + 60000)))
            return false;
        p += n > 0 ? n : 0;
        len -= n > 0 ? (size_t)n : 0;
    }
    return true;
}

bool
fd_puts(int fd, const char *s)
{
    return fd_write(fd, s, strlen(s));
}

bool
fd_read_all(int fd, size_t limit, struct buf *out)
{
    char chunk[16384];
    for (;;) {
        ssize_t n = read(fd, chunk, sizeof(chunk));
        if (n == 0 || (n < 0 && errno != EINTR))
            return n == 0;
        if (n > 0)
            buf_add(out, chunk, (size_t)n);
        if (out->len > limit) {
            errno = EFBIG;
            return false;
        }
    }
}

bool
fd_wait(int fd, short events, long long deadline)
{
    for (;;) {
        long long left = deadline - clock_ms();
        int ready = poll(&(struct pollfd){ .fd = fd, .events = events }, 1, !deadline ? -1 : left > 0 ? (int)left : 0);
        if (ready == 0)
            errno = ETIMEDOUT;
        if (ready >= 0 || errno != EINTR)
            return ready > 0;
    }
}

void
error_from_errno(struct error *error, const char *format, ...)
{
    int saved = errno;
    char what[400];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(what, sizeof(what), format, args);
    va_end(args);
    error_set(error, "cannot %s: %s", what, strerror(saved));
    errno = saved;
}

long long
clock_ms(void)
{
    struct timespec now = { 0 };
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000 + 1;
}

const char *
random_hex(struct arena *a, size_t len)
{
    unsigned char *s = arena_alloc(a, len + 1, 1);
    while (getrandom(s, len, 0) != (ssize_t)len)
        if (errno != EINTR)
            arena_exhausted();
    for (size_t i = 0; i < len; i++)
        s[i] = (unsigned char)TEXT_HEX[s[i] & 15];
    return (const char *)s;
}

static void
refuse_for_memory(void)
{
    (void)!fd_puts(STDERR_FILENO, "pkgwicket: refuse (unavailable): out of memory.\n  Try again with more of it.\n");
    _exit(EXIT_UNAVAILABLE);
}

void
program_start(void)
{
    arena_on_exhaustion(refuse_for_memory);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && errno == EBADF && open("/dev/null", O_RDWR) != fd)
            _exit(EXIT_UNAVAILABLE);
}

void
say_text(const char *text)
{
    SCRATCH(scratch);
    (void)!fd_puts(STDERR_FILENO, text_format(&scratch, "%s\n", text));
}

void
say(const char *format, ...)
{
    SCRATCH(scratch);
    va_list args;
    va_start(args, format);
    const char *line = text_vformat(&scratch, format, args);
    va_end(args);
    say_text(text_format(&scratch, "pkgwicket: %s", text_printable(&scratch, url_redact(&scratch, line))));
}
