#include "lib/os/trusted.h"

#include "lib/os/system.h"
#include "lib/state/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

/* With an access list, the group's bits stand for everyone whom the list names. */
static bool
has_access_list(const char *path)
{
    return lgetxattr(path, "system.posix_acl_access", NULL, 0) >= 0 || (errno != ENODATA && errno != ENOTSUP);
}

/* In a sticky folder, such as /tmp, others can add names but cannot replace root's. */
static bool
safe(const char *path, const struct stat *st, bool last, struct error *error)
{
    bool shared = (st->st_mode & S_IWOTH) || ((st->st_mode & S_IWGRP) && (st->st_gid != 0 || has_access_list(path)));
    errno = EPERM;
    if (st->st_uid != 0 && st->st_uid != layout()->owner)
        return FAIL(error, "%s does not belong to root", path);
    if (shared && !S_ISLNK(st->st_mode) && (last || !(st->st_mode & S_ISVTX)))
        return FAIL(error, "%s can be written by others than root", path);
    return true;
}

const char *
trusted_path(struct arena *a, const char *path, struct error *error)
{
    const char *at = "/", *rest = text_format(a, "./%s", path);
    if (*path != '/') {
        errno = EPERM;
        error_set(error, "%s is not an absolute path", path);
        return NULL;
    }
    for (int links = 0; *(rest += strspn(rest, "/"));) {
        const char *name = text_slice(a, rest, strcspn(rest, "/"));
        rest += strlen(name);
        const char *next = text_eq(name, "..") ? text_dirname(a, at) : text_eq(name, ".") ? at : text_path(a, at, name);
        struct stat st;
        if (lstat(next, &st) < 0) {
            error_from_errno(error, "read %s", next);
            return NULL;
        }
        if (!safe(next, &st, !rest[strspn(rest, "/")], error))
            return NULL;
        if (!S_ISLNK(st.st_mode)) {
            at = next;
            continue;
        }
        char target[PATH_MAX];
        ssize_t len = readlink(next, target, sizeof(target) - 1);
        if (len <= 0 || ++links > MAX_LINKS) {
            errno = ELOOP;
            error_from_errno(error, "follow %s", next);
            return NULL;
        }
        at = *target == '/' ? "/" : at;
        rest = text_format(a, "%.*s%s", (int)len, target, rest);
    }
    return at;
}

int
trusted_open(const char *path, struct error *error)
{
    SCRATCH(scratch);
    const char *real = trusted_path(&scratch, path, error);
    if (!real)
        return -1;
    struct stat st;
    int fd = open(real, O_RDONLY | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || fstat(fd, &st) < 0)
        error_from_errno(error, "read %s", path);
    else if (!S_ISREG(st.st_mode))
        error_set(error, "%s is not a regular file", path);
    else if (safe(path, &st, true, error))
        return fd;
    fd_close(&fd);
    errno = EPERM;
    return -1;
}

bool
trusted_read(struct arena *a, const char *path, size_t limit, const char **text, struct error *error)
{
    SCRATCH(scratch);
    struct buf bytes = { .arena = &scratch };
    AUTO_CLOSE int fd = trusted_open(path, error);
    *text = NULL;
    if (fd < 0)
        return errno == ENOENT;
    if (!fd_read_all(fd, limit, &bytes))
        return FAIL_ERRNO(error, "read %s", path);
    *text = text_decode(a, buf_text(&bytes), bytes.len);
    return *text || FAIL(error, "%s is not a text file", path);
}
