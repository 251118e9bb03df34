/* The part of lib/os/trusted.h that opens files. */
#include "lib/os/fd.h"
#include "lib/os/trusted.h"

#include <errno.h>
#include <fcntl.h>

static bool
check_opened(int fd, const char *path, struct error *error)
{
    struct stat st;
    if (fd < 0 || fstat(fd, &st) < 0)
        return FAIL_ERRNO(error, "read %s", path);
    if (!S_ISREG(st.st_mode))
        return FAIL(error, "%s is not a regular file", path);
    return trusted_inode(path, &st, error);
}

int
trusted_open(const char *path, struct error *error)
{
    SCRATCH(scratch);
    const char *real = trusted_path(&scratch, path, error);
    if (!real)
        return -1;

    int fd = open(real, O_RDONLY | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (!check_opened(fd, path, error)) {
        fd_close(&fd);
        errno = EPERM; /* it was there a moment ago, so it must not pass for missing */
        return -1;
    }
    return fd;
}

bool
trusted_read(struct arena *a, const char *path, size_t limit, const char **text, struct error *error)
{
    *text = NULL;
    AUTO_CLOSE int fd = trusted_open(path, error);
    if (fd < 0)
        return errno == ENOENT;

    SCRATCH(scratch);
    struct buf bytes = { .arena = &scratch };
    if (!fd_read_all(fd, limit, &bytes))
        return FAIL_ERRNO(error, "read %s", path);

    *text = text_decode(a, buf_text(&bytes), bytes.len);
    if (!*text)
        return FAIL(error, "%s is not a text file", path);
    return true;
}
